import type { DeliveryState } from '#shared/contracts/mail.ts';
import { markHandled, readMail } from '../../hub/mail/inbox.ts';
import { selectMail } from '../../hub/mail/messages.ts';
import { tellSender } from '../../hub/mail/tell-sender.ts';
import { pauseCause } from '../folder/marker.ts';
import type { Mailboxes } from './arrivals.ts';
import { inboxOf, movedTo, trays, type Tray } from './layout.ts';
import type { Volume } from './volume.ts';

interface Delivery {
  id: string;
  recipient_id: number;
  state: DeliveryState;
}

/** Well below SQLite's limit on parameters. */
const idsPerQuery = 500;

/** A file that left its inbox makes its mail handled, and mail that was handled takes its file away. */
export async function settleDepartures(volume: Volume, { files }: Mailboxes): Promise<void> {
  const present = volume.ledger.inState('present');
  while (present.length > 0 && !volume.stopping()) {
    const paths = new Map(
      present.splice(0, idsPerQuery).map(({ message_id, path }) => [message_id ?? '', path]),
    );
    const deliveries = await volume.hub.store.db
      .selectFrom('deliveries')
      .innerJoin('messages', 'messages.seq', 'deliveries.message_seq')
      .select(['messages.id', 'recipient_id', 'state'])
      .where('messages.id', 'in', [...paths.keys()])
      .execute();
    for (const delivery of deliveries) {
      const path = paths.get(delivery.id) as string;
      await settle(volume, path, delivery, files.get(path) === 'inbox');
    }
  }
}

async function settle(volume: Volume, path: string, delivery: Delivery, listed: boolean): Promise<void> {
  const { hub, folder, ledger, badFiles, members } = volume;
  const recipient = hub.directory.get(delivery.recipient_id);
  const speaks = members.speaksFor(recipient);
  const place = listed ? 'inbox' : badFiles.attempt(path, () => locate(volume, path));
  if (place === undefined) return;

  if (place === 'inbox' && delivery.state !== 'handled') {
    const mark = movedTo(path, 'shown');
    if (speaks && delivery.state !== 'seen' && badFiles.attempt(mark, () => folder.stat(mark)))
      await readMail(hub, recipient, delivery.id);
    return;
  }
  // The volume may have been unmounted since this pass began.
  if (pauseCause(folder, volume.id)) return;
  if (place !== 'inbox' && speaks && delivery.state !== 'handled') {
    await handle(volume, delivery.id, place === 'cleared-unread');
    members.sawAlive(inboxOf(path), Date.now());
  }
  badFiles.attempt(path, () => {
    for (const part of [...trays, 'shown'] as const) folder.remove(movedTo(path, part));
    ledger.mark(path, 'gone');
  });
}

/** A listing may be older than the file, or have failed, so absence is checked on the file itself. */
function locate({ folder }: Volume, path: string): Tray | 'nowhere' {
  return trays.find((tray) => folder.stat(movedTo(path, tray))) ?? 'nowhere';
}

async function handle({ hub }: Volume, id: string, unread: boolean): Promise<void> {
  await hub.store.write(async (change) => {
    const row = await selectMail(change.db).where('messages.id', '=', id).executeTakeFirstOrThrow();
    if (row.handled_at !== null) return;
    await markHandled(hub, change, row);
    if (!unread || row.approval === 'rejected' || hub.directory.get(row.sender_id).kind === 'bot') return;
    const { address } = hub.directory.get(row.recipient_id);
    await tellSender(hub, change, row, {
      kind: 'notice',
      subject: 'Cleared unread',
      content: `Sconsole reports that your message ${id} was cleared unread: ${address} emptied its inbox before it was shown. Send it again if it still matters.`,
    });
  });
}
