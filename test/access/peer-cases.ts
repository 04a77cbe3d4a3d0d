import type { Case, Who } from './cases.ts';
import type { Scene } from './scene.ts';

const PEOPLE: Who[] = ['author', 'member', 'bystander', 'admin', 'outsider'];

/** The scene has no connected session: test/peers.test.ts tries another person on a real one. */
export function peerCases({ ids }: Scene): Record<string, Case> {
  const [instance, session, text] = ['a-process', 'codex:1', 'x'];
  const missing = (body?: unknown): Case => ({ may: [], id: 'ses_00000000', body });
  return {
    'POST /peers': { may: ['author'], body: { device: ids.device, instance, harness: 'codex', session } },
    'GET /peers': { may: PEOPLE },
    'GET /peer-questions': { may: PEOPLE },
    'POST /mail': { may: ['author'], body: { to: { device: ids.device, session }, text } },
    'GET /mail': { may: ['author'], query: { device: ids.device, peer: session } },
    'POST /peers/:id/hold': missing({ instance }),
    'POST /peers/:id/leave': missing({ instance }),
    'POST /peers/:id/progress': missing({}),
    'POST /peers/:id/mail': missing({ to: '@ada', text }),
    'POST /peers/:id/receive': missing({}),
    'POST /peers/:id/read': missing({ mail: ['mal_00000000'] }),
    'POST /peers/:id/questions': missing({ question: text }),
    'POST /peer-questions/:id/wait': missing({}),
    'POST /peer-questions/:id/answer': missing({ text }),
    'DELETE /peer-questions/:id': missing(),
    'POST /peers/:id/jobs': missing({ agent: 'ada', task: text }),
    'GET /peers/:id/jobs': missing(),
    'POST /peer-jobs/:id/messages': missing({ text }),
    'POST /peer-jobs/:id/wait': missing({}),
    'POST /peer-jobs/:id/cancel': missing(),
    // Other people read the rooms of both turns.
    'POST /tools/list_sessions': { may: [], body: {} },
    'POST /tools/message_session': { may: [], body: { to: session, text } },
  };
}
