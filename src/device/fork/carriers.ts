import type { HistoryHarness } from '../../protocol/history.ts';
import type { Carrier } from './carrier.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { opencode } from './opencode.ts';

export const CARRIERS: Record<HistoryHarness, Carrier> = { 'claude-code': claudeCode, codex, opencode };
