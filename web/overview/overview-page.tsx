import { useQuery } from '@tanstack/react-query';
import type { Job } from '../../src/protocol/jobs.ts';
import { call } from '../hub/call.ts';
import { JobTree, nodesOf } from '../jobs/job-tree.tsx';
import { Page } from '../shell/page.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Section } from '../ui/section.tsx';
import { LanesLeft } from '../usage/lanes-left.tsx';
import { DeviceTree } from './device-tree.tsx';
import { RecentMessages } from './recent-messages.tsx';
import { SendBox } from './send-box.tsx';
import { useActivity } from './use-activity.ts';

const COLUMN = 'min-w-0 space-y-8';

export function OverviewPage() {
  useActivity('overview');
  // The tree of devices fetches its own.
  const query = useQuery({
    queryKey: ['overview'],
    queryFn: () => call('GET /overview', { query: { devices: 1 } }),
    staleTime: 0,
  });
  return (
    <Page title="Overview">
      <div className="relative min-h-0 flex-1 overflow-y-auto">
        <Loaded query={query}>
          {({ working, finished, lanes, messages }) => (
            <div className="mx-auto grid max-w-6xl gap-8 px-4 py-5 md:px-5 md:py-8 lg:grid-cols-2">
              <div className={COLUMN}>
                <Section title="Working jobs">
                  <Jobs jobs={working} none="No job is under way. A job is work that one agent hands to another." />
                </Section>
                <Section title="Recent messages">
                  <SendBox />
                  <RecentMessages messages={messages} />
                </Section>
              </div>
              <div className={COLUMN}>
                <Section title="Sessions">
                  <DeviceTree />
                </Section>
                <Section title="Usage left">
                  <LanesLeft lanes={lanes} />
                </Section>
                <Section title="Finished jobs">
                  <Jobs jobs={finished} none="None has ended in the last day." />
                </Section>
              </div>
            </div>
          )}
        </Loaded>
      </div>
    </Page>
  );
}

function Jobs({ jobs, none }: { jobs: Job[]; none: string }) {
  if (jobs.length === 0) return <p className="rounded-lg border p-3 text-[13px] text-muted">{none}</p>;
  const listed = new Set<string | null>(jobs.map(({ id }) => id));
  const tops = nodesOf(jobs).filter(({ job }) => !listed.has(job.parent));
  return <JobTree nodes={tops.reverse()} />;
}
