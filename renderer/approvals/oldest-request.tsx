import './approvals.css';
import { ChevronDown, Maximize2 } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { ApprovalRequest } from '#shared/contracts/approvals.ts';
import { useHost } from '../connection/queries.ts';
import { IconButton } from '../controls/icon-button.tsx';
import { showView } from '../layout/navigation.ts';
import { keyOf } from './deciding.ts';
import { Letter, RequestFacts, titleOf } from './request-parts.tsx';
import { t } from './text.ts';
import { VerdictButtons } from './verdict-buttons.tsx';

const openApprovals = (): void => showView('approvals');

/** The first pending request, for wherever the Approvals view is not on show. It never takes the keyboard. */
export function OldestRequest({ mayPutOff = false }: { mayPutOff?: boolean }): ReactNode {
  const { requests = [], more = 0 } = useHost('GET /api/approvals', {}).data ?? {};
  const [putOff, setPutOff] = useState<string[]>([]);
  const request = requests.find((each) => !putOff.includes(keyOf(each)));
  if (!request) return null;
  return (
    <CompactPrompt key={keyOf(request)} request={request} others={requests.length + more - 1}>
      {mayPutOff && (
        <IconButton icon={ChevronDown} label={t('later')} onClick={() => setPutOff(requests.map(keyOf))} />
      )}
    </CompactPrompt>
  );
}

interface CompactPromptProps {
  request: ApprovalRequest;
  others: number;
  children: ReactNode;
}

function CompactPrompt({ request, others, children }: CompactPromptProps): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const [cut, setCut] = useState(false);
  useEffect(() => {
    const element = frame.current;
    if (!element) return undefined;
    const watcher = new ResizeObserver(() => setCut(element.scrollHeight > element.clientHeight + 1));
    watcher.observe(element);
    return () => watcher.disconnect();
  }, []);
  return (
    <article className="prompt compact" aria-label={titleOf(request)}>
      <header className="row">
        <h3 className="grow">{titleOf(request)}</h3>
        {others > 0 && (
          <span className="tag warn" title={t('more', { n: others })}>
            +{others}
          </span>
        )}
        <IconButton icon={Maximize2} label={t('openFull')} onClick={openApprovals} />
        {children}
      </header>
      <RequestFacts request={request} />
      <div className="letter-frame" ref={frame}>
        <Letter message={request.message} />
      </div>
      {cut && (
        <button className="prompt-link" data-warn onClick={openApprovals}>
          {t('continues')}
        </button>
      )}
      {request.thread.length > 0 && (
        <button className="prompt-link" onClick={openApprovals}>
          {t('seeThread', { n: request.thread.length })}
        </button>
      )}
      <VerdictButtons
        requests={[request]}
        place={keyOf(request)}
        approve={t('approve')}
        reject={t('reject')}
      />
    </article>
  );
}
