import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { findHome } from '../../home/paths.ts';
import type { Role } from '../../home/run-file.ts';
import { startDaemon, tellParent } from '../daemon.ts';
import { type DatabaseFlag, databaseOption, takeDatabaseFlag } from '../database-flag.ts';
import { collect, type JsonFlag, jsonOption, parsePort } from '../help.ts';
import { type ListenFlags, listenOptionsOf, withListenFlags } from '../listen-flags.ts';
import { report } from '../output.ts';
import { tuneHeap } from './heap.ts';
import type { Plan } from './parts.ts';
import { type RepoFlags, repoArgs, repoFlagsOf, withRepoFlags } from './repo-flags.ts';
import type { Ready } from './run.ts';

export interface RunFlags extends JsonFlag, RepoFlags {
  port?: number;
  daemon?: true;
  detached?: true;
  harness?: string[];
}

export function withRunFlags(command: Command, roles: readonly Role[]): Command {
  if (roles.includes('device')) {
    withRepoFlags(command).option(
      '--harness <NAME>',
      'only these lanes are online in this run; repeat it, or use commas',
      collect,
    );
  }
  return command.option('--daemon', 'run in the background').addOption(new Option('--detached').hideHelp());
}

/** Runs here or in the background. Gives nothing in the background process itself, whose parent reports. */
export async function launch(
  flags: RunFlags,
  plan: Pick<Plan, 'roles' | 'args' | 'listen'>,
): Promise<Ready | undefined> {
  const home = findHome(process.env);
  const { port, detached = false } = flags;
  const harnesses = flags.harness && (await import('../lanes/names.ts')).localHarnessesIn(home, flags.harness);
  const repository = await repoFlagsOf(flags);
  // Also in the command that starts a daemon, which has the terminal for a slow clone's progress.
  const prepare = async (): Promise<void> => {
    if (repository.repo) await (await import('./checkout.ts')).prepareRepository(home, repository);
  };
  const args = [
    ...plan.args,
    ...repoArgs(repository),
    ...(harnesses ? [`--harness=${harnesses.join(',')}`] : []),
    ...(flags.json ? ['--json'] : []),
  ];
  async function runHere(): Promise<Ready> {
    tuneHeap(plan.roles);
    await prepare();
    return (await import('./run.ts')).run(home, { ...plan, args, port, harnesses, daemon: detached, prepare });
  }
  if (detached) return tellParent(runHere()).then(() => undefined);
  if (!flags.daemon) return runHere();
  await prepare();
  return startDaemon<Ready>(home, [...args, ...(port === undefined ? [] : ['--port', String(port)])]);
}

export function howItEnds({ daemon }: RunFlags, { pid }: Ready): string {
  return daemon ? `pid ${pid}; \`gangway stop\` ends it` : 'Ctrl-C ends it';
}

/** `up` and `hub`, which differ only in whether this computer is a device too. */
export function defineHubCommand(command: Command, roles: readonly Role[]): Command {
  return withRunFlags(withListenFlags(command.option('--port <N>', '0 takes a free one', parsePort, 7470)), roles)
    .addOption(databaseOption())
    .addOption(jsonOption('print {url, pid, loginUrl} when ready'))
    .action(async (flags: RunFlags & ListenFlags & DatabaseFlag) => {
      takeDatabaseFlag(flags);
      const { host, publicUrl, tlsCert, tlsKey, behindProxy } = flags;
      const values = {
        host,
        'public-url': publicUrl,
        'tls-cert': tlsCert && resolve(tlsCert),
        'tls-key': tlsKey && resolve(tlsKey),
      };
      const args = [
        command.name(),
        ...Object.entries(values).flatMap(([name, value]) => (value ? `--${name}=${value}` : [])),
        ...(behindProxy ? ['--behind-proxy'] : []),
      ];
      const ready = await launch(flags, { roles, args, listen: listenOptionsOf(flags) });
      if (!ready) return;
      const signIn = ready.loginUrl ? `Sign in: ${ready.loginUrl}` : '`gangway open` prints a sign-in link.';
      report(flags, ready, `Gangway is running (${howItEnds(flags, ready)}). ${signIn}`);
    });
}
