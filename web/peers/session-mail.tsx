import { MailPanel } from './mail-panel.tsx';

/** The foot of a session's page. `top` differs from `session` on the page of a sub-agent. */
export function SessionMail({ device, session, top }: { device: string; session: string; top: string }) {
  const address = { to: { device, session: top }, subAgent: session === top ? undefined : session };
  return (
    <section aria-label="Mail" className="shrink-0 border-t">
      <div className="mx-auto max-w-3xl px-4 py-3">
        <MailPanel key={session} device={device} peer={top} address={address} headed />
      </div>
    </section>
  );
}
