import { useQuery } from '@tanstack/react-query';
import { API_ROOT } from '../../src/protocol/client.ts';
import { DeviceList } from '../devices/device-list.tsx';
import { FuelKeys } from '../fuel/fuel-keys.tsx';
import { devicesQuery, meQuery, notificationsQuery } from '../hub/queries.ts';
import { useIsAdmin } from '../hub/use-is-admin.ts';
import { NotificationSettings } from '../notifications/notification-settings.tsx';
import { profileQuery } from '../people/queries.ts';
import { WorkspaceList } from '../people/workspace-list.tsx';
import { Page, PageBody } from '../shell/page.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Section } from '../ui/section.tsx';
import { Account } from './account.tsx';
import { ApiTokens } from './api-tokens.tsx';
import { JobLimits } from './job-limits.tsx';
import { Retention } from './retention.tsx';
import { Sessions } from './sessions.tsx';

export function SettingsPage() {
  const { data: me } = useQuery(meQuery);
  const isAdmin = useIsAdmin();
  return (
    <Page title="Settings">
      <PageBody>
        <Section title="Account">
          <Loaded query={useQuery(profileQuery)}>{(profile) => <Account profile={profile} />}</Loaded>
        </Section>
        <Section title="Devices" about="The computers that agents run on, and what each allows.">
          <Loaded query={useQuery(devicesQuery)}>{(devices) => <DeviceList devices={devices} />}</Loaded>
        </Section>
        <Section
          title="Fuel"
          about="Provider keys that the hub holds for lanes on hub fuel. A key never reaches a device."
        >
          <FuelKeys />
        </Section>
        {isAdmin && (
          <Section
            title="Job limits"
            about="How much agents may delegate for one request. At a limit, a person is asked."
          >
            <JobLimits />
          </Section>
        )}
        <Section title="Retention" about="How long this hub keeps things. Its owner decides.">
          <Retention />
        </Section>
        <Section title="Notifications" about="How you hear that an approval or a question waits for you.">
          <Loaded query={useQuery(notificationsQuery)}>
            {(settings) => <NotificationSettings settings={settings} />}
          </Loaded>
        </Section>
        <Section
          title="API tokens"
          about={
            <>
              A token lets a script do all that you can. The calls are in the{' '}
              <a href={`${API_ROOT}/openapi.json`} className="text-accent underline underline-offset-2">
                OpenAPI document
              </a>
              .
            </>
          }
        >
          <ApiTokens />
        </Section>
        <Section title="Sessions" about="The browsers and command lines where you are signed in.">
          <Sessions />
        </Section>
        <Section
          title="Workspaces"
          about="Each has its own people, rooms, agents and files. Your devices serve all of yours."
        >
          {me && <WorkspaceList me={me} />}
        </Section>
        <p className="text-xs text-muted">Gangway {me?.hub.version}</p>
      </PageBody>
    </Page>
  );
}
