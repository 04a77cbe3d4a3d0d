import type { Case } from './cases.ts';
import type { Scene } from './scene.ts';

/** The scene has no transfer, as its author has one device: test/transfers.test.ts tries others on a real one. */
export function transferCases({ ids }: Scene): Record<string, Case> {
  return {
    'POST /transfers': { may: ['author'], body: { from: ids.device, to: ids.device, path: '/a' } },
    'GET /transfers': { may: ['author', 'member', 'bystander', 'admin', 'outsider'] },
    'GET /transfers/:id': { may: [], id: 'trf_none' },
    'POST /transfers/:id/cancel': { may: [], id: 'trf_none' },
  };
}
