import { Failure } from '../../protocol/failure.ts';

export const HUB_SECRETS = ['GANGWAY_DATABASE_URL', 'GANGWAY_HUB_KEY', 'GANGWAY_METRICS_TOKEN'];

/** Takes them out of `env`, so that no child gets them, whatever its allow list says. */
export function takeHubSecrets(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const taken = Object.entries(env).filter(([name]) => HUB_SECRETS.includes(name));
  for (const [name] of taken) delete env[name];
  return Object.fromEntries(taken);
}

export function metricsTokenOf(secrets: NodeJS.ProcessEnv): string | undefined {
  const token = secrets.GANGWAY_METRICS_TOKEN?.trim() || undefined;
  if (!token || /^[!-~]{20,}$/.test(token)) return token;
  throw new Failure(
    'usage',
    'GANGWAY_METRICS_TOKEN must be at least 20 characters with no space. `openssl rand -hex 24` makes one.',
  );
}
