import * as z from 'zod';
import { Handle, Id } from './agent.ts';
import { LIMITS } from './limits.ts';
import { attachments, Empty, grants, limit, Ref, Text, workspace } from './request-fields.ts';
import type { Route } from './route.ts';
import { Conversation, Message, Room, RoomMember } from './views.ts';

const Post = z.strictObject({
  text: Text,
  attachments,
  grants,
  to: Ref.optional().describe('The agent to ask when the text mentions none.'),
});
const Posted = z.object({ message: Id, conversation: Id, turns: z.array(Id) });
const archived = z.enum(['true', 'false']).default('false').describe('List the archived ones instead.');
const member = Ref.describe("A person's username or id, or an agent's name or id.");
const confirm = z.boolean().default(false).describe('The `notice` has been read.');
const notice = z.string().nullable().describe('Whose computer keeps the records of an agent that is added.');
const Members = z.object({ members: z.array(RoomMember), next: Id.nullable() });
const page = {
  after: Id.optional().describe('The `next` of the previous page.'),
  limit: limit.default(LIMITS.pageItems),
};

export const ROOM_API = {
  'GET /rooms': {
    summary: 'The rooms and direct messages that the caller may read in a workspace, oldest first',
    query: z.object({ workspace, archived, ...page }),
    answer: z.object({ rooms: z.array(Room), next: Id.nullable() }),
  },
  'POST /rooms': {
    summary: 'Add a room; a private one starts with the caller alone',
    body: z.strictObject({ name: Handle, kind: z.enum(['public', 'private']).default('public'), workspace }),
    answer: Room,
  },
  'POST /direct-messages': {
    summary: "Open the caller's one room with these people and agents; a new one with an agent needs `confirm`",
    body: z.strictObject({ members: z.array(member).min(1).max(8), confirm, workspace }),
    answer: z.object({ room: Room.nullable().describe('Null until it is confirmed.'), notice }),
  },
  'GET /directory': {
    summary: "A workspace's people and agents, who can be added to a room",
    query: z.object({ workspace, ...page }),
    answer: Members,
  },
  'GET /rooms/:id': { summary: 'A room', answer: Room },
  'PATCH /rooms/:id': {
    summary: 'Rename, archive or restore a room',
    body: z.strictObject({ name: Handle, archived: z.boolean() }).partial(),
    answer: Room,
  },
  'POST /rooms/:id/read': { summary: 'Mark all in a room as read', answer: Empty },
  'GET /rooms/:id/members': { summary: "A room's people and agents", query: z.object(page), answer: Members },
  'POST /rooms/:id/members': {
    summary: 'Add a person to a private room, or with `confirm` an agent',
    body: z.strictObject({ member, confirm }),
    answer: z.object({ member: RoomMember, added: z.boolean().describe('False until it is confirmed.'), notice }),
  },
  'DELETE /rooms/:id/members': {
    summary: 'Remove a person or an agent from a private room, and stop their turns there',
    query: z.object({ member }),
    answer: Empty,
  },
  'GET /rooms/:id/conversations': {
    summary: "A room's conversations, the most recently active first",
    query: z.object({ archived, before: Ref.optional().describe('The `next` of the previous page.'), limit }),
    answer: z.object({ conversations: z.array(Conversation), next: z.string().nullable() }),
  },
  'POST /rooms/:id/messages': {
    summary: 'Start a conversation; each agent mentioned gets a turn',
    idempotent: true,
    body: Post,
    answer: Posted,
  },

  'GET /conversations': {
    summary: "A workspace's most recently active conversations, none of them archived",
    query: z.object({ workspace, limit }),
    answer: z.object({ conversations: z.array(Conversation) }),
  },
  'GET /conversations/:id': { summary: 'A conversation', answer: Conversation },
  'PATCH /conversations/:id': {
    summary: 'Rename, archive or restore a conversation',
    body: z.strictObject({ title: z.string().trim().min(1).max(LIMITS.titleChars), archived: z.boolean() }).partial(),
    answer: Conversation,
  },
  'POST /conversations/:id/read': {
    summary: 'Mark messages as read; a reply that has not ended is left to become unread',
    body: z.strictObject({
      position: z.int32().nonnegative().optional().describe('The last one read. Defaults to all.'),
    }),
    answer: Empty,
  },
  'GET /conversations/:id/messages': {
    summary: 'A page of messages, oldest first: the newest ones, unless `before` or `after` gives a position',
    query: z.object({
      before: z.coerce.number<number>().int().positive().optional(),
      after: z.coerce.number<number>().int().nonnegative().optional(),
      limit,
    }),
    answer: z.object({ messages: z.array(Message), more: z.boolean().describe('More lie in that direction.') }),
  },
  'POST /conversations/:id/messages': {
    summary: 'Post in a conversation; each agent mentioned gets a turn',
    idempotent: true,
    body: Post,
    answer: Posted,
  },

  'GET /messages/:id': { summary: 'A message', answer: Message },
  'PATCH /messages/:id': {
    summary: "Change the text of the caller's own message; no agent is asked",
    body: z.strictObject({ text: Text }),
    answer: Message,
  },
  'DELETE /messages/:id': {
    summary: "Erase a message and stop the turns that it asked for; for its author, a reply's requester, or an admin",
    answer: Empty,
  },
} as const satisfies Record<string, Route>;
