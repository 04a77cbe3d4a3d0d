import { useQuery, useQueryClient } from '@tanstack/react-query';
import { KeyRound, Laptop } from 'lucide-react';
import { lazy, Suspense, useEffect, useRef, useState } from 'react';
import type { Overview } from '../../src/protocol/dashboard.ts';
import { codeOf } from '../../src/protocol/failure.ts';
import type { LaneChange } from '../../src/protocol/lanes.ts';
import { visible } from '../../src/protocol/text.ts';
import { SandboxStatus } from '../devices/sandbox-status.tsx';
import { Callout } from '../ui/callout.tsx';
import { Command } from '../ui/command.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { LanesList } from '../ui/lanes-list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Section } from '../ui/section.tsx';
import { Loading } from '../ui/spinner.tsx';
import { AgentList } from './agent-list.tsx';
import { call, redeemKey } from './call.ts';
import { Controls, type Order } from './controls.tsx';
import { LinkBadge, LinkNotice } from './link-state.tsx';
import { LogTail } from './log-tail.tsx';
import { TurnList } from './turn-list.tsx';
import { useHash } from './use-hash.ts';
import { WaitingServers } from './waiting-servers.tsx';

const SessionsPart = lazy(async () => ({ default: (await import('./sessions-part.tsx')).SessionsPart }));

const TAB =
  'border-b-2 border-transparent pb-2 text-[13px] font-medium text-muted hover:text-ink aria-[current]:border-accent aria-[current]:text-ink';

export function DashboardPage() {
  const query = useQuery({
    queryKey: ['overview'],
    queryFn: () => redeemKey().then(() => call('GET /overview')),
    refetchInterval: 1_000,
  });
  const version = query.data?.version;
  const firstVersion = useRef(version);
  useEffect(() => {
    firstVersion.current ??= version;
    if (version !== firstVersion.current) location.reload();
  }, [version]);

  // A refetch with no data yet clears the error, which would make this screen flicker.
  const [locked, setLocked] = useState(false);
  const refused = codeOf(query.error) === 'unauthenticated';
  if (!query.isPending && refused !== locked) setLocked(refused);
  if (locked) {
    return (
      <main>
        <EmptyState icon={KeyRound} title="This browser has no key to the dashboard">
          <p>Run this on the device's computer, and follow the link that it prints.</p>
          <Command text="gangway ui" />
        </EmptyState>
      </main>
    );
  }
  return <Loaded query={query}>{(overview) => <Dashboard overview={overview} answers={!query.error} />}</Loaded>;
}

function Dashboard({ overview, answers }: { overview: Overview; answers: boolean }) {
  const { instance, label, version, lanes, sandboxProblem, link, configProblem } = overview;
  const [given, setGiven] = useState<{ order: Order; instance: string }>();
  const order = given?.instance === instance ? given.order : undefined;
  const hash = useHash();
  const inSessions = hash.startsWith('#/sessions');
  const client = useQueryClient();
  const changeLanes = (change: LaneChange) =>
    call('POST /lanes', { change: JSON.stringify(change) }).then(() =>
      client.invalidateQueries({ queryKey: ['overview'] }),
    );
  return (
    <div className={inSessions ? 'flex h-dvh flex-col' : undefined}>
      <title>{`${visible(label ?? 'Device')} · Gangway`}</title>
      <header className="border-b bg-panel">
        <div className="mx-auto flex max-w-6xl flex-wrap items-center gap-x-4 gap-y-3 px-4 py-3">
          <div className="flex min-w-0 grow basis-72 items-center gap-3">
            <Laptop className="size-9 shrink-0 rounded-lg bg-accent-soft p-2 text-accent" />
            <div className="min-w-0">
              <div className="flex items-center gap-2">
                <h1 className="truncate text-base font-semibold">{visible(label ?? 'This device')}</h1>
                <LinkBadge link={link} answers={answers} />
              </div>
              <p className="truncate text-xs text-muted">
                Gangway {version} · hub {visible(overview.hub)}
              </p>
            </div>
          </div>
          <Controls overview={overview} answers={answers} onOrder={(next) => setGiven({ order: next, instance })} />
        </div>
        <nav aria-label="Parts" className="mx-auto flex max-w-6xl gap-5 px-4">
          <a href="#/" aria-current={inSessions ? undefined : 'page'} className={TAB}>
            Device
          </a>
          <a href="#/sessions" aria-current={inSessions ? 'page' : undefined} className={TAB}>
            Sessions
          </a>
        </nav>
      </header>
      {inSessions ? (
        <Suspense fallback={<Loading />}>
          <SessionsPart hash={hash} />
        </Suspense>
      ) : (
        <main className="mx-auto max-w-6xl space-y-6 px-4 py-6">
          <div role="status" className="space-y-2 empty:hidden">
            <LinkNotice overview={overview} answers={answers} order={order} />
            {configProblem && (
              <Callout tone="warn" text={`${configProblem}\nThe device keeps the config that it had.`} />
            )}
          </div>
          <WaitingServers servers={overview.waitingServers} />
          <div
            className={`grid grid-cols-1 items-start gap-6 lg:grid-cols-[minmax(0,1fr)_22rem] lg:grid-rows-[auto_1fr] ${answers ? '' : 'grayscale'}`}
          >
            <TurnList />
            <div className="space-y-6 lg:row-span-2">
              <AgentList overview={overview} />
              <Section title="Lanes">
                <div className="divide-y rounded-lg border">
                  <LanesList lanes={lanes} change={answers ? changeLanes : undefined} />
                  {lanes.length > 0 && <SandboxStatus problem={sandboxProblem} />}
                </div>
              </Section>
            </div>
            <LogTail />
          </div>
        </main>
      )}
    </div>
  );
}
