import type { Case } from './cases.ts';
import type { Scene } from './scene.ts';

export function transferCases(_scene: Scene): Record<string, Case> {
  return {};
}
