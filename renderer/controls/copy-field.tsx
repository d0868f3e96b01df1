import { Check, Copy } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import { t } from './text.ts';

export function CopyField({ label, value }: { label: string; value: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState<string | null>(null);
  function copy(): void {
    input.current?.select();
    // Unlike the clipboard API, this needs neither a permission nor a secure origin.
    if (document.execCommand('copy')) setCopied(value);
  }
  return (
    <div className="row">
      <input
        ref={input}
        className="grow mono"
        readOnly
        aria-label={label}
        value={value}
        onFocus={(event) => event.target.select()}
      />
      <button type="button" className="button" onClick={copy}>
        {copied === value ? <Check /> : <Copy />}
        {t(copied === value ? 'copied' : 'copy')}
      </button>
    </div>
  );
}
