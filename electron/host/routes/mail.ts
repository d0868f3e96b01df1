import type { mailRoutes, Receipt } from '#shared/contracts/mail.ts';
import { SconsoleError } from '#shared/errors.ts';
import { resolveLocalAgent, resolveParty } from '../../hub/identity/resolve.ts';
import { dispatch, waitingForDispatch } from '../../hub/mail/bells.ts';
import { bellFor } from '../../hub/mail/deliver.ts';
import { acknowledge, countUnread, listInbox, readMail, waitForMail } from '../../hub/mail/inbox.ts';
import { findMail } from '../../hub/mail/messages.ts';
import type { Draft } from '../../hub/mail/send.ts';
import { listThreads, readThread, searchMail } from '../../hub/mail/threads.ts';
import { checkRights } from '../http/guards.ts';
import type { Context, Handlers } from '../http/handlers.ts';
import type { Parts } from '../parts.ts';

const longestKey = 200;

export function mailHandlers({ hub, send, presences }: Parts): Handlers<typeof mailRoutes> {
  const { directory } = hub;

  async function post(draft: Omit<Draft, 'sender'>, context: Context): Promise<Receipt> {
    const sender = context.caller.party;
    const key = context.header('idempotency-key') || draft.key;
    if (key && key.length > longestKey) {
      throw new SconsoleError('invalid_request', `Idempotency-Key is longer than ${longestKey} characters.`);
    }
    const { id, status, recipient } = await send({ ...draft, sender, key });
    const bellId = bellFor(hub, { sender, recipient, ring: draft.ring ?? true }) ?? recipient.id;
    const relayed = bellId !== recipient.id && {
      note: `The coordinator, ${directory.get(bellId).address}, is rung for this and decides when to wake ${recipient.address}.`,
    };
    return {
      id,
      status,
      to: recipient.id,
      to_address: recipient.address,
      ...presences.reach(recipient),
      ...relayed,
    };
  }

  return {
    'POST /api/messages': ({ reply_to, ...draft }, context) => post({ ...draft, replyTo: reply_to }, context),
    'POST /api/messages/:id/reply': ({ id, ...draft }, context) => {
      if (draft.done) checkRights(context.caller, ['read', 'owner']);
      return post({ ...draft, replyTo: id }, context);
    },
    'GET /api/inbox': (page, { caller }) => listInbox(hub, caller.party, page),
    'GET /api/inbox/count': async (_input, { caller: { party } }) => ({
      unread: (await countUnread(hub, party)).get(party.id)?.count ?? 0,
      waiting_for_others: (await waitingForDispatch(hub, party)).reduce((sum, { count }) => sum + count, 0),
    }),
    'GET /api/inbox/wait': async ({ timeout, only }, context) => {
      const ending = new AbortController();
      const timer = setTimeout(() => ending.abort(), timeout * 1000);
      const gone = context.signal();
      gone.addEventListener('abort', () => ending.abort());
      try {
        return await waitForMail(
          hub,
          context.caller.party,
          ending.signal,
          only === 'unseen' ? only : undefined,
        );
      } finally {
        clearTimeout(timer);
      }
    },
    'GET /api/messages/:id': ({ id }, { caller }) => readMail(hub, caller.party, id),
    'POST /api/messages/:id/ack': async ({ id }, { caller }) => {
      await acknowledge(hub, caller.party, id);
      return { id, status: 'handled' };
    },
    'GET /api/messages/:id/status': async ({ id }, { caller }) => {
      const { state, approval, recipient_id: to } = await findMail(hub.store.db, caller.party, id);
      return { id, status: state, approval, to, to_address: directory.get(to).address };
    },
    'GET /api/search': ({ text, ...page }, { caller }) => searchMail(hub, caller.party, text, page),
    'POST /api/dispatch': async (input, { caller }) => {
      const agent = resolveLocalAgent(directory, input.agent);
      const count = await dispatch(hub, caller.party, agent);
      return {
        instance_id: agent.id,
        address: agent.address,
        count,
        ringable: presences.reach(agent).ringable,
      };
    },
    'GET /api/agents/:agent/threads': ({ agent, ...page }) =>
      listThreads(hub, resolveParty(directory, agent), page),
    'GET /api/threads/:id': ({ id, ...page }, { caller }) => readThread(hub, caller.party, id, page),
  };
}
