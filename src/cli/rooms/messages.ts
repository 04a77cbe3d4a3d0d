import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import { Failure } from '../../protocol/failure.ts';
import { roomTitle } from '../../protocol/room-lists.ts';
import type { Message, Room } from '../../protocol/views.ts';
import { readAttachment, readMessage, upload } from '../ask/input.ts';
import type { JsonFlag } from '../help.ts';
import type { HubClient } from '../hub-client.ts';
import { localMinute } from '../local-time.ts';
import { printNote, report, table } from '../output.ts';
import { locateRoom } from './locate.ts';

interface PostOptions extends JsonFlag {
  conversation?: string;
  attach?: string[];
  yes?: true;
}

export async function post(
  ref: string,
  given: string | undefined,
  options: PostOptions,
  command: Command,
): Promise<void> {
  const files = (options.attach ?? []).map(readAttachment);
  const text = await readMessage(given);
  if (text.trim() === '' && files.length === 0) command.error('nothing to post; give TEXT, or pipe it in');
  const { hub, room } = await locateRoom(ref, options);
  const { conversation } = options;
  if (conversation) await refuseElsewhere(hub, room, conversation);
  const attachments = await Promise.all(files.map((file) => upload(hub, file)));
  const posted = await hub.call(conversation ? 'POST /conversations/:id/messages' : 'POST /rooms/:id/messages', {
    id: conversation ?? room.id,
    body: { text, attachments },
    idempotencyKey: randomUUID(),
  });
  const turns = posted.turns.map((turn) => `\nStarted turn ${turn}.`).join('');
  report(options, posted, `Posted in ${roomTitle(room)}, conversation ${posted.conversation}.${turns}`);
}

export async function read(
  ref: string,
  id: string | undefined,
  options: JsonFlag & { before?: string; archived?: true },
): Promise<void> {
  const { hub, room } = await locateRoom(ref);
  if (!id) {
    const query = { before: options.before, archived: options.archived && ('true' as const) };
    const page = await hub.call('GET /rooms/:id/conversations', { id: room.id, query });
    const rows = page.conversations.map((each) => [each.id, localMinute(each.updatedAt), unreadText(each), each.title]);
    report(
      options,
      page,
      rows.length ? table([['CONVERSATION', 'UPDATED', 'UNREAD', 'TITLE'], ...rows]) : 'No conversations.',
    );
    if (page.next && !options.json) printNote(`For older ones, add --before ${page.next}`);
    return;
  }
  await refuseElsewhere(hub, room, id);
  const before = options.before === undefined ? undefined : Number(options.before);
  const page = await hub.call('GET /conversations/:id/messages', { id, query: { before } });
  report(options, page, page.messages.map(messageText).join('\n\n') || 'No messages.');
  if (page.more && !options.json) printNote(`For earlier ones, add --before ${page.messages[0]?.position}`);
  await hub.call('POST /conversations/:id/read', { id, body: { position: page.messages.at(-1)?.position ?? 0 } });
}

export function unreadText({ unread, mentions }: Pick<Room, 'unread' | 'mentions'>): string {
  return unread ? `${unread > 99 ? '99+' : unread}${mentions ? ` (${mentions} for you)` : ''}` : '';
}

async function refuseElsewhere(hub: HubClient, room: Room, id: string): Promise<void> {
  if ((await hub.call('GET /conversations/:id', { id })).room === room.id) return;
  throw new Failure('not_found', `Conversation ${id} is not in ${roomTitle(room)}. Check the room.`);
}

/** The text is indented, so that none of it can pass for another message's heading. */
function messageText({ author, text, attachments, turn, deleted, editedAt, createdAt }: Message): string {
  const notes = [deleted && 'deleted', editedAt && 'edited', turn?.status !== 'done' && turn?.status].filter(Boolean);
  const heading = `${author.kind === 'agent' ? '@' : ''}${author.name}  ${localMinute(createdAt)}${notes.map((note) => ` (${note})`).join('')}`;
  const lines = [...(text ? text.split('\n') : []), ...attachments.map(({ name }) => `[attached: ${name}]`)];
  return [heading, ...lines].join('\n  ');
}
