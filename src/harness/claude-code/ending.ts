import type { SDKAPIRetryMessage, SDKAssistantMessageError, SDKResultError } from '@anthropic-ai/claude-agent-sdk';
import type { Quota } from '../../protocol/lanes.ts';
import type { End } from '../driver.ts';
import { amountOf, type Fields, fieldsOf, type Loose, textOf } from '../fields.ts';

export const LABEL = 'Claude Code';

const LOGIN_ERRORS: unknown[] = [
  'authentication_failed',
  'oauth_org_not_allowed',
  'cloud_credential_error',
] satisfies SDKAssistantMessageError[];

export function isLoginError(error: unknown): boolean {
  return LOGIN_ERRORS.includes(error);
}

/** For the errors of an account that logging in again would not mend. */
export function causeOf(error: unknown): End['cause'] {
  if (error === 'billing_error') return 'limit';
  return error === 'account_on_hold' || error === 'verification_required' ? 'login' : undefined;
}

const PERIODS: Record<string, string> = { five_hour: '5 hours', seven_day: 'week' };

export function quotasOf({ unifiedWindows }: Fields): Quota[] {
  return Object.entries(PERIODS).flatMap(([key, name]) => {
    const { utilization, resetsAt } = fieldsOf(fieldsOf(unifiedWindows)[key]);
    if (typeof utilization !== 'number') return [];
    const usedPercent = Math.min(100, Math.round(amountOf(utilization) * 100));
    return { name, usedPercent, resetsAt: Math.round(amountOf(resetsAt) * 1000) || null };
  });
}

export function retryReason(retry: Loose<SDKAPIRetryMessage>): string {
  const status = amountOf(retry.error_status);
  const what = !status
    ? 'cannot be reached'
    : status === 429
      ? 'is limiting requests (429)'
      : status === 529
        ? 'is overloaded (529)'
        : `answered with an error (${status})`;
  const seconds = Math.ceil(amountOf(retry.retry_delay_ms) / 1000);
  return `The model provider ${what}. Retry ${amountOf(retry.attempt)} of ${amountOf(retry.max_retries)} in ${seconds} s.`;
}

export function errorsOf({ errors }: Loose<SDKResultError>): string {
  return Array.isArray(errors) ? errors.map(textOf).join(' ').trim() : '';
}
