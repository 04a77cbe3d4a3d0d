import { ANSWERS } from '../kit/simulated-device.ts';
import type { Case, Who } from './cases.ts';
import type { Scene } from './scene.ts';

ANSWERS.checkConnection = { checks: [] };

export function networkCases({ ids }: Scene): Record<string, Case> {
  const workspace: Who[] = ['author', 'member', 'bystander', 'admin'];
  return {
    'GET /network': { may: [...workspace, 'outsider'] },
    'GET /network/devices': { may: workspace },
    'POST /network/discovery': { may: ['admin', 'outsider'] },
    'POST /devices/:id/connection-check': { may: ['author'], id: ids.device },
  };
}
