import type { Question } from './events.ts';
import type { Alert } from './notifications.ts';
import type { Mail, Party, PeerQuestion } from './peers.ts';
import { clip, visible } from './text.ts';

export const MAIL_STATES: Record<Mail['state'], string> = {
  stored: 'Stored, not read yet',
  read: 'Read',
  passed: 'Passed to its parent',
  asked: 'Given to the agent',
};

export function partyName({ kind, name, subAgent }: Party): string {
  if (kind === 'owner') return 'You';
  return subAgent ? `a sub-agent of ${name}` : name;
}

export function isPeerQuestion(id: string): boolean {
  return id.startsWith('qst_');
}

/** In the shape of an agent's question, for what shows those. */
export function asQuestion({ question, options, recommended }: PeerQuestion): Question {
  const choices = options.map((label) => ({ label, description: '', recommended: label === recommended }));
  return { kind: 'question', question, options: choices, multiple: false };
}

export function alertForQuestion({ id, peer, question }: PeerQuestion): Alert {
  const body = clip(visible(question).replace(/\s+/g, ' '), 140);
  return { title: `${peer.name} has a question`, body, tag: id, path: '/inbox' };
}
