import { stripVTControlCharacters } from 'node:util';
import { usageOf } from '../acp/ending.ts';
import type { Place } from '../call.ts';
import type { End } from '../driver.ts';
import { failed, limitReached } from '../ending.ts';
import { amountOf, type Fields, fieldsOf, textOf } from '../fields.ts';
import type { Turn } from '../turn.ts';
import { LABEL } from './rights.ts';
import { toolCallOf } from './tools.ts';

export const LOGIN_MEND =
  'Run `agy` on the device and sign in. If it keeps that login in the system keyring, set GEMINI_API_KEY instead.';

/** Shows a `step_update`. True when it had reply text. */
export function showStep(turn: Turn, step: Fields, place: Place): boolean {
  const id = `step-${amountOf(step.step_index)}`;
  if (step.step_type === 'agent_response') {
    const text = stripVTControlCharacters(textOf(step.text_delta));
    turn.say(text, id);
    return text !== '';
  }
  if (step.step_type !== 'tool' && step.step_type !== 'subagent') return false;
  const info = fieldsOf(step.tool_info);
  const over = step.state === 'DONE' || step.state === 'ERROR';
  turn.begin(toolCallOf(id, textOf(step.tool_name) || textOf(info.name), fieldsOf(info.parameters), place));
  const error = [info.error, step.error].map((error) => textOf(error) || textOf(fieldsOf(error).message)).find(Boolean);
  if (over) turn.settle(id, step.state === 'DONE' && !error ? 'done' : 'failed', error ?? textOf(info.output));
  return false;
}

export function endOf(result: Fields): End {
  const counts = fieldsOf(result.usage);
  const usage = usageOf({
    usage: {
      inputTokens: counts.input_tokens,
      cachedReadTokens: counts.cache_read_tokens,
      outputTokens: counts.output_tokens,
      totalTokens: counts.total_tokens,
    },
  });
  return { ...outcomeOf(result), usage };
}

/** `error` is Antigravity's own field, which no model writes. It has no code beside it. */
function outcomeOf(result: Fields): End {
  const error = stripVTControlCharacters(textOf(result.error)).trim();
  // Some releases report a turn that ran out of time as a success.
  if (result.finished_reason === 'print_timeout') return failed(`${LABEL} ran out of time. Ask for less at once.`);
  if (result.status === 'SUCCESS') return { type: 'end', status: 'done' };
  if (/^authentication (failed|required)/i.test(error))
    return failed(`${LABEL} is not logged in. ${LOGIN_MEND}`, 'login');
  if (/^(RESOURCE_EXHAUSTED|Individual quota reached)/.test(error)) return limitReached(LABEL, 0);
  return failed(`${LABEL} failed: ${error || textOf(result.status) || 'it gave no reason.'}`);
}
