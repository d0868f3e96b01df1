import type { SelectQueryBuilder, Selectable } from 'kysely';
import type { Message } from '#shared/contracts/mail.ts';
import { SconsoleError } from '#shared/errors.ts';
import type { Hub } from '../hub.ts';
import type { Party } from '../identity/party.ts';
import type { Database, Tables } from '../storage/tables.ts';
import { noticeFor } from './notice.ts';

/** A message together with one of its deliveries. */
export type MailRow = Selectable<Tables['messages']> &
  Omit<Selectable<Tables['deliveries']>, 'seq'> & { delivery_seq: number };

type MailQuery = SelectQueryBuilder<Tables, 'messages' | 'deliveries', MailRow>;

export function selectMail(db: Database): MailQuery {
  return db
    .selectFrom('deliveries')
    .innerJoin('messages', 'messages.seq', 'deliveries.message_seq')
    .selectAll('messages')
    .select(['deliveries.seq as delivery_seq', 'message_seq', 'recipient_id', 'state', 'approval'])
    .select(['bell_id', 'wake', 'arrived_at', 'handled_at']);
}

/** The one rule of who may read what: an agent its own mail, the owner all the mail on their machine. */
export function selectVisibleMail(db: Database, reader: Party): MailQuery {
  const mail = selectMail(db);
  if (reader.kind === 'human') return mail;
  return mail.where((eb) => eb.or([eb('recipient_id', '=', reader.id), eb('sender_id', '=', reader.id)]));
}

/** Someone else's message gets the same answer as one that does not exist. */
export async function findMail(db: Database, reader: Party, id: string): Promise<MailRow> {
  const row = await selectVisibleMail(db, reader).where('messages.id', '=', id).executeTakeFirst();
  if (!row) throw new SconsoleError('unknown_message', `${reader.address} has no message "${id}".`);
  return row;
}

export function presentMail({ directory }: Hub, row: MailRow): Message {
  const sender = directory.get(row.sender_id);
  const recipient = directory.get(row.recipient_id);
  return {
    id: row.id,
    from: sender.id,
    to: recipient.id,
    from_address: sender.address,
    subject: row.subject,
    content: row.content,
    timestamp: new Date(row.created_at).toISOString(),
    reply_to: row.reply_to,
    approval: row.approval,
    to_address: recipient.address,
    from_kind: sender.kind,
    kind: row.kind,
    thread: row.thread,
    status: row.state,
    notice: noticeFor(sender),
  };
}
