import { ANSWERS } from '../kit/simulated-device.ts';
import type { Case } from './cases.ts';
import type { Scene } from './scene.ts';

export function forkCases({ ids }: Scene): Record<string, Case> {
  Object.assign(ANSWERS, { forkProspect: { harness: 'codex', folder: '/project', agents: [ids.agent] }, fork: {} });
  const session = 'codex:1';
  return {
    'GET /devices/:id/continue': { may: ['author'], id: ids.device, query: { session } },
    'POST /devices/:id/continue': { may: ['author'], id: ids.device, body: { session } },
    'GET /conversations/:id/resume': { may: ['author', 'member'], id: ids.conversation },
  };
}
