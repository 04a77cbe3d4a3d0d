import { useMutation, useQuery } from '@tanstack/react-query';
import type { Firewall } from '../../src/protocol/network.ts';
import { call } from '../hub/call.ts';
import { ConnectedSessions } from '../peers/connected-sessions.tsx';
import { Page, PageBody } from '../shell/page.tsx';
import { Transfers } from '../transfers/transfers.tsx';
import { Button } from '../ui/button.tsx';
import { Command, WithCommands } from '../ui/command.tsx';
import { Fold } from '../ui/fold.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Section } from '../ui/section.tsx';
import { checkBrowser } from './check-browser.ts';
import { CheckList } from './check-list.tsx';
import { DeviceLinks } from './device-links.tsx';
import { NearbyHubs } from './nearby-hubs.tsx';

export function NetworkPage() {
  const query = useQuery({ queryKey: ['network'], queryFn: () => call('GET /network', {}) });
  const network = query.data;
  return (
    <Page title="Network">
      <PageBody>
        <Loaded query={query}>
          {({ url, version }) => (
            <Section title="Devices" about={`The hub is at ${url}, and runs Gangway ${version}.`}>
              <DeviceLinks hubVersion={version} />
            </Section>
          )}
        </Loaded>
        <ConnectedSessions />
        <Transfers />
        <Section title="This browser" about="Tries each step of the way from here to the hub.">
          <BrowserCheck />
        </Section>
        {network?.mayDiscover && (
          <Section title="Hubs nearby" about="A hint only: anyone on the hub’s network can announce one.">
            <NearbyHubs network={network} />
          </Section>
        )}
        {network && (
          <Section title="Firewall">
            <FirewallAdvice {...network.firewall} />
          </Section>
        )}
      </PageBody>
    </Page>
  );
}

function BrowserCheck() {
  // It is wanted most when the browser believes itself offline.
  const check = useMutation({ mutationFn: checkBrowser, networkMode: 'always' });
  return (
    <div>
      <Button busy={check.isPending} onClick={() => check.mutate()}>
        Check the connection
      </Button>
      <CheckList checks={check.data} error={check.error} />
    </div>
  );
}

function FirewallAdvice({ advice, rules }: Firewall) {
  return (
    <>
      <p className="text-[13px]/6">
        <WithCommands text={advice} />
      </p>
      {rules.map(({ tool, commands }) => (
        <Fold key={tool} title={tool}>
          {commands.map((command) => (
            <Command key={command} text={command} />
          ))}
        </Fold>
      ))}
    </>
  );
}
