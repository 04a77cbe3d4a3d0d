import { useMutation } from '@tanstack/react-query';
import { Archive, ArchiveRestore, Pencil } from 'lucide-react';
import { useState } from 'react';
import { LIMITS } from '../../src/protocol/limits.ts';
import type { Conversation } from '../../src/protocol/views.ts';
import { ResumeButton } from '../fork/resume-button.tsx';
import { call } from '../hub/call.ts';
import { SaveDialog } from '../settings/save-dialog.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Callout, ErrorNote } from '../ui/callout.tsx';
import { ConfirmDialog } from '../ui/confirm-dialog.tsx';
import { Field } from '../ui/field.tsx';

/** On a phone they give way to Stop and the progress. */
export function ConversationActions({ conversation }: { conversation: Conversation }) {
  const { id, title, active, archived, job } = conversation;
  const [renamed, setRenamed] = useState<string>();
  const [archiving, setArchiving] = useState(false);
  return (
    <>
      <div className={`flex shrink-0 ${active ? 'max-sm:hidden' : ''}`}>
        <ResumeButton conversation={id} />
        {!archived && !job && (
          <>
            <IconButton icon={Pencil} label="Rename conversation" onClick={() => setRenamed(title)} />
            <IconButton icon={Archive} label="Archive conversation" onClick={() => setArchiving(true)} />
          </>
        )}
      </div>
      {renamed !== undefined && (
        <SaveDialog
          title="Rename conversation"
          verb="Rename"
          save={() => call('PATCH /conversations/:id', { id, body: { title: renamed } })}
          onClose={() => setRenamed(undefined)}
        >
          <Field label="Title">
            {(control) => (
              <input
                {...control}
                required
                maxLength={LIMITS.titleChars}
                value={renamed}
                onChange={({ target }) => setRenamed(target.value)}
              />
            )}
          </Field>
        </SaveDialog>
      )}
      {archiving && (
        <ConfirmDialog
          title="Archive this conversation?"
          consequence="It leaves the room's list for everyone, and takes no messages until it is restored. Search still finds it."
          verb="Archive"
          act={() => call('PATCH /conversations/:id', { id, body: { archived: true } })}
          onClose={() => setArchiving(false)}
        />
      )}
    </>
  );
}

/** Stands in for the box in which one writes. */
export function ArchivedNote({ id, withRoom }: { id: string; withRoom: boolean }) {
  const restore = useMutation({
    mutationFn: () => call('PATCH /conversations/:id', { id, body: { archived: false } }),
  });
  if (withRoom) return <Callout tone="info" text="This room is archived. Restore the room to write here." />;
  const action = (
    <Button icon={ArchiveRestore} busy={restore.isPending} onClick={() => restore.mutate()}>
      Restore
    </Button>
  );
  return (
    <>
      <Callout tone="info" text="This conversation is archived." action={action} />
      <ErrorNote error={restore.error} />
    </>
  );
}
