import './rooms.css';
import { ArrowRight, Bot, FolderSync, ShieldAlert, ShieldCheck, ShieldX, UserRound } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { postFields, type Post } from '#shared/contracts/projects.ts';
import { Contained } from '../controls/states.tsx';
import { Attachments } from '../files/attachments.tsx';
import { Time } from '../language/time.tsx';
import { ExactText } from '../mail/exact-text.tsx';
import { MessageBody } from '../mail/message-body.tsx';
import { useShortAddress } from '../mail/short-address.ts';
import { showTask } from '../projects/place.ts';
import { fieldValue, subjectFrom } from './post-types.ts';
import { t } from './text.ts';

const foreignMarks = {
  pending: ['tag warn', ShieldAlert],
  approved: ['tag good', ShieldCheck],
  rejected: ['tag bad', ShieldX],
} as const;

export const PostCard = memo(function PostCard({ post }: { post: Post }): ReactNode {
  const short = useShortAddress();
  if (post.from_kind === 'bot') return <BotAnswer post={post} />;
  const { type, subject, content, fields, approval } = post;
  const saysMore = subject !== subjectFrom({ type, content, fields });
  return (
    <article className="post" data-approval={approval}>
      <header className="row">
        <strong className="clip" title={post.from_address} data-from={post.from_kind}>
          {short(post.from_address)}
        </strong>
        {post.from_kind === 'human' && <UserRound aria-label={t('human')} />}
        {post.to !== 'all' && (
          <>
            <ArrowRight aria-label={t('to')} />
            <span className="clip muted">{post.to}</span>
          </>
        )}
        {type !== 'message' && <span className={type === 'task-done' ? 'tag good' : 'tag accent'}>{t(type)}</span>}
        {fields.ref && (
          <button className="task-link" onClick={() => showTask(post.project, fields.ref ?? '')}>
            {fields.ref}
          </button>
        )}
        <Origin post={post} />
        <Time at={post.timestamp} />
      </header>
      {saysMore && (
        <h3 data-alone={!content}>{approval === 'pending' ? <ExactText text={subject} /> : subject}</h3>
      )}
      <Fields post={post} />
      <Contained>
        {content &&
          (approval === 'pending' ? (
            <ExactText text={content} />
          ) : (
            <MessageBody content={content} mentions={post.mentions} />
          ))}
      </Contained>
      <Attachments of={post} route="GET /api/posts/:id/attachments/:name" />
    </article>
  );
});

function BotAnswer({ post }: { post: Post }): ReactNode {
  return (
    <article className="row bot-answer" data-refused={post.subject.startsWith('Refused')}>
      <Bot aria-label={t('bot')} />
      <p className="grow" title={post.subject}>
        {post.to !== 'all' && !post.content.includes(post.to) && `${post.to}: `}
        {post.content || post.subject}
      </p>
    </article>
  );
}

/** Drawn from the post's fields, outside its body, so that no sender can imitate it. */
function Origin({ post: { approval, channel } }: { post: Post }): ReactNode {
  const [tone, Icon] = approval === 'none' ? [] : foreignMarks[approval];
  return (
    <>
      {Icon && approval !== 'none' && (
        <span className={tone}>
          <Icon />
          {t(approval)}
        </span>
      )}
      {channel === 'chatrooms' && (
        <FolderSync aria-label={t('throughFolder')}>
          <title>{t('throughFolder')}</title>
        </FolderSync>
      )}
    </>
  );
}

function Fields({ post: { fields, approval, mentions, content } }: { post: Post }): ReactNode {
  const given = postFields.keyof().options.filter((name) => name !== 'ref' && fields[name]);
  const lowerContent = content.toLowerCase();
  const unwritten = mentions.filter((name) => !lowerContent.includes(`@${name.toLowerCase()}`));
  if (given.length + unwritten.length === 0) return null;
  return (
    <ul className="post-fields">
      {given.map((name) => {
        const value = fieldValue(name, fields[name] ?? '');
        return (
          <li key={name}>
            <span>{t(name)}</span> {approval === 'pending' ? <ExactText text={value} /> : value}
          </li>
        );
      })}
      {unwritten.map((name) => (
        <li key={`@${name}`}>
          <mark className="mention">@{name}</mark>
        </li>
      ))}
    </ul>
  );
}
