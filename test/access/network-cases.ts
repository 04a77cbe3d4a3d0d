import type { Case } from './cases.ts';
import type { Scene } from './scene.ts';

export function networkCases(_scene: Scene): Record<string, Case> {
  return {};
}
