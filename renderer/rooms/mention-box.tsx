/* oxlint-disable jsx-a11y/prefer-tag-over-role, jsx-a11y/click-events-have-key-events -- no native element completes inside a text area, which keeps the keyboard */
import { useId, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { t } from './text.ts';

const mostOffered = 8;

/** An `@` that does not continue an e-mail address, and the name so far. CJK keyboards type the wide one. */
const begunMention = /(?<![\p{sc=Latin}\p{N}._%+/@=-])[@＠]([\p{L}\p{M}\p{N}._@-]*)$/u;

interface MentionBoxProps {
  label: string;
  names: string[];
  value: string;
  onChange: (value: string) => void;
}

function namesMatching(names: string[], begun: string): string[] {
  const place = (name: string): number => name.toLowerCase().indexOf(begun.toLowerCase());
  return names
    .filter((name) => place(name) >= 0)
    .sort((one, other) => place(one) - place(other) || one.localeCompare(other))
    .slice(0, mostOffered);
}

/** A text area that completes names after `@`. */
export function MentionBox({ label, names, value, onChange }: MentionBoxProps): ReactNode {
  const id = useId();
  const area = useRef<HTMLTextAreaElement>(null);
  /** Null while nothing should be offered. */
  const [caret, setCaret] = useState<number | null>(null);
  const [steps, setSteps] = useState(0);
  const begun = caret === null ? null : begunMention.exec(value.slice(Math.max(caret - 140, 0), caret));
  const offered = begun ? namesMatching(names, begun[1] ?? '') : [];
  const active = offered.at(steps % offered.length);

  function complete(name: string): void {
    if (!begun || caret === null) return;
    const head = `${value.slice(0, caret - begun[0].length)}@${name} `;
    flushSync(() => {
      onChange(head + value.slice(caret).replace(/^ /, ''));
      setCaret(null);
    });
    area.current?.setSelectionRange(head.length, head.length);
  }

  function steer(event: KeyboardEvent): void {
    // An input method has its own uses for these keys. Safari ends composing before it sends the last one, as 229.
    const composing = event.nativeEvent.isComposing || event.keyCode === 229;
    if (!active || composing || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (event.key === 'ArrowDown') setSteps(steps + 1);
    else if (event.key === 'ArrowUp') setSteps(steps - 1);
    else if (event.key === 'Enter' || event.key === 'Tab') complete(active);
    else if (event.key === 'Escape') setCaret(null);
    else return;
    event.preventDefault();
  }

  return (
    <div className="mention-box">
      {active && (
        <div id={id} className="menu" role="listbox" aria-label={t('mentionWhom')}>
          {offered.map((name) => (
            <div
              key={name}
              id={`${id}-${name}`}
              className="menu-item"
              role="option"
              tabIndex={-1}
              aria-selected={name === active}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => complete(name)}
            >
              {name}
            </div>
          ))}
        </div>
      )}
      <textarea
        ref={area}
        className="text-area"
        aria-label={label}
        aria-autocomplete="list"
        aria-controls={active && id}
        aria-activedescendant={active && `${id}-${active}`}
        placeholder={label}
        rows={Math.min(Math.max(value.split('\n').length, 2), 10)}
        value={value}
        onChange={({ target }) => {
          onChange(target.value);
          setCaret(target.selectionStart);
          setSteps(0);
        }}
        onSelect={({ currentTarget: { selectionStart } }) =>
          setCaret((at) => (at === selectionStart ? at : null))
        }
        onBlur={() => setCaret(null)}
        onKeyDown={steer}
      />
    </div>
  );
}
