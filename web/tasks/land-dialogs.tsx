import { useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { Changes, Landed, Landing } from '../../src/protocol/attempts.ts';
import type { Attempt, Task } from '../../src/protocol/tasks.ts';
import { visible } from '../../src/protocol/text.ts';
import { call, callPatiently } from '../hub/call.ts';
import { SaveDialog } from '../settings/save-dialog.tsx';
import { Button } from '../ui/button.tsx';
import { Callout } from '../ui/callout.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Field } from '../ui/field.tsx';
import { FormFoot } from '../ui/form-foot.tsx';
import { counted } from '../ui/format.ts';
import { Tick } from '../ui/tick.tsx';
import { RunsWarning } from './changed-files.tsx';
import { verdictOn } from './checks.tsx';
import { shownPath } from './file-diff.tsx';
import { summaryQuery } from './queries.ts';
import { shortCommit } from './standing.ts';
import { useKey } from './use-key.ts';

interface Props {
  action: Landing['action'];
  task: Task;
  /** These two are as they were on screen when the dialog opened, so that nothing unseen is landed. */
  attempt: Attempt;
  changes: Changes;
  onLanded: (landed: Landed) => void;
  onClose: () => void;
}

const VERBS = { merge: 'Merge', push: 'Push', pr: 'Open pull request' };

export function LandDialog({ action, task, attempt, changes, onLanded, onClose }: Props) {
  const { head, remote, mustPush, files } = changes;
  const checked = head === attempt.head ? attempt : { ...attempt, head, verified: false, checks: [] };
  const summary = useQuery(summaryQuery(task)).data ?? '';
  const [push, setPush] = useState(mustPush);
  const [title, setTitle] = useState(task.title);
  const [body = summary.slice(0, 65_536), setBody] = useState<string>();
  const [draft, setDraft] = useState(false);
  const [branch, base, url] = [attempt.branch, attempt.base, remote ?? ''].map(visible);
  const landing: Landing =
    action === 'merge'
      ? { action, head, push }
      : action === 'pr'
        ? { action, head, title, body, draft }
        : { action, head };
  const land = async () => onLanded(await callPatiently('POST /tasks/:id/land', { id: task.id, body: landing }));
  return (
    <SaveDialog
      title={action === 'pr' ? 'Open a pull request' : `${VERBS[action]} this branch`}
      verb={VERBS[action]}
      save={land}
      onClose={onClose}
    >
      <p className="wrap-anywhere">
        {action === 'merge'
          ? `Merges ${counted(attempt.commits, 'commit')}, up to ${shortCommit(head)}, into ${base} on ${attempt.device.label}.`
          : `Pushes ${branch}, at ${shortCommit(head)}, to ${url}${action === 'pr' ? `, and asks for it to be merged into ${base}` : ''}.`}
      </p>
      {!checked.verified && <Callout tone="warn" text={verdictOn(checked)} />}
      <RunsWarning files={files} />
      {action === 'merge' && remote !== null && (
        <div className="wrap-anywhere">
          <Tick
            label={`Also push ${base}`}
            description={mustPush ? `The clone is Gangway's own, so a merge is always pushed to ${url}.` : `To ${url}.`}
            disabled={mustPush}
            checked={push}
            onChange={({ target }) => setPush(target.checked)}
          />
        </div>
      )}
      {action === 'pr' && (
        <>
          <Field label="Title">
            {(control) => (
              <input
                {...control}
                required
                maxLength={256}
                value={title}
                onChange={({ target }) => setTitle(target.value)}
              />
            )}
          </Field>
          <Field label="Description">
            {(control) => (
              <textarea
                {...control}
                rows={6}
                maxLength={65_536}
                value={body}
                onChange={({ target }) => setBody(target.value)}
              />
            )}
          </Field>
          <Tick
            label="Draft"
            description="Not yet ready for review."
            checked={draft}
            onChange={({ target }) => setDraft(target.checked)}
          />
        </>
      )}
    </SaveDialog>
  );
}

export function ConflictDialog({ task, paths, onClose }: { task: Task; paths: string[]; onClose: () => void }) {
  const keyFor = useKey();
  const handBack = useMutation({
    mutationFn: () =>
      call('POST /tasks/:id/review', { id: task.id, body: { update: true }, idempotencyKey: keyFor(paths) }),
    onSuccess: onClose,
  });
  return (
    <Dialog title="Nothing was merged" onClose={onClose}>
      <div className="space-y-4">
        <p>The base has moved on, and conflicts with this branch in {counted(paths.length, 'file')}:</p>
        <ul className="space-y-1 font-mono text-xs wrap-anywhere">
          {paths.map((path) => (
            <li key={path}>{shownPath(path)}</li>
          ))}
        </ul>
        <p>@{task.agent.name} can merge in the newest base and resolve them, for you to review again.</p>
        <FormFoot error={handBack.error}>
          <Button onClick={onClose}>Not now</Button>
          <Button tone="primary" busy={handBack.isPending} onClick={() => handBack.mutate()}>
            Hand it back
          </Button>
        </FormFoot>
      </div>
    </Dialog>
  );
}
