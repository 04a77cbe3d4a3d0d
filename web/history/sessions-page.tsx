import { useParams } from '@tanstack/react-router';
import { useConnected } from '../peers/use-connected.ts';
import { Page, PageBody } from '../shell/page.tsx';
import { SessionList } from './session-list.tsx';
import { useHubSource } from './use-hub-source.tsx';

export function SessionsPage() {
  const { device } = useParams({ from: '/app/sessions/$device' });
  const { source, label } = useHubSource(device);
  const connected = useConnected();
  return (
    <Page title={`Sessions on ${label}`}>
      <PageBody>
        <SessionList key={device} source={source} connected={(session) => connected(device, session)} />
      </PageBody>
    </Page>
  );
}
