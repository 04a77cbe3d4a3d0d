import { Link, useLocation, useParams, useRouter } from '@tanstack/react-router';
import { ContinueHere } from '../fork/continue-here.tsx';
import { SessionMail } from '../peers/session-mail.tsx';
import { Page } from '../shell/page.tsx';
import { topOf } from './family-tree.tsx';
import { titleOf } from './session-marks.tsx';
import { type Spot, spotIn } from './source.ts';
import { Transcript } from './transcript.tsx';
import { useHubSource } from './use-hub-source.tsx';
import { useReading } from './use-reading.ts';

export function SessionPage() {
  const { device, session } = useParams({ from: '/app/sessions/$device/$session' });
  useLocation();
  // The router would read a cursor as JSON.
  const spot = spotIn(useRouter().history.location.search);
  return <Session key={`${spot.around} ${spot.item}`} device={device} session={session} spot={spot} />;
}

function Session({ device, session, spot }: { device: string; session: string; spot: Spot }) {
  const { source, label } = useHubSource(device);
  const reading = useReading(source, session, spot.around);
  const { stretch } = reading;
  const parent = (
    <>
      <Link to="/sessions/$device" params={{ device }} className="max-w-1/4 truncate text-muted hover:text-ink">
        {label}
      </Link>
      <span aria-hidden className="text-muted">
        /
      </span>
    </>
  );
  return (
    <Page
      title={stretch ? titleOf(stretch.session) : 'Session'}
      parent={parent}
      actions={stretch && <ContinueHere device={device} session={stretch.session} />}
    >
      <Transcript source={source} reading={reading} marked={spot.item} />
      {stretch && <SessionMail device={device} session={session} top={topOf(stretch).key} />}
    </Page>
  );
}
