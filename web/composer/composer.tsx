import { useQuery } from '@tanstack/react-query';
import { ArrowUp, ListPlus, Paperclip } from 'lucide-react';
import { use, useMemo, useRef, useState } from 'react';
import { messageOf } from '../../src/protocol/failure.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { agentsQuery } from '../hub/queries.ts';
import { ShowOverlay } from '../shell/overlay.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Callout, ErrorNote } from '../ui/callout.tsx';
import { FilePicker } from '../ui/file-picker.tsx';
import { counted } from '../ui/format.ts';
import { AttachmentChips } from './attachment-chips.tsx';
import { AudienceLine, audienceOf } from './audience.tsx';
import { GrantsPicker } from './grants-picker.tsx';
import { MentionField } from './mention-field.tsx';
import { useCompany } from './use-company.ts';
import { type Place, type Posted, useDraft } from './use-draft.ts';
import { useUploads } from './use-uploads.ts';
import { useWarming } from './use-warming.ts';

interface Props {
  place: Place;
  onSent: (posted: Posted) => void;
}

/** Waits for the agents, without which it could not tell whom a message wakes. */
export function Composer(props: Props) {
  return useQuery(agentsQuery).isPending ? null : <ReadyComposer {...props} />;
}

function ReadyComposer({ place, onSent }: Props) {
  const company = useCompany(place);
  const { draft, edit, send } = useDraft(place);
  const { text, attachments } = draft;
  const files = useUploads(attachments.length, (file) => edit((now) => ({ attachments: [...now.attachments, file] })));
  const picker = useRef<HTMLInputElement>(null);
  const [dismissed, setDismissed] = useState(false);

  const followUp = dismissed ? undefined : company.agents.find(({ id }) => id === place.agent);
  const audience = useMemo(() => audienceOf(text, company, followUp), [text, company, followUp]);
  const woken = audience.to ? [audience.to] : audience.mentioned;
  const warm = useWarming(place, woken.at(-1)?.id);

  const written = text.trim() !== '' || attachments.length > 0;
  const excess = text.length - LIMITS.messageChars;
  const sendable = written && excess <= 0 && files.uploads.length === 0;

  function submit() {
    if (!sendable || send.isPending) return;
    files.clearProblem();
    const onSuccess = (posted: Posted) => {
      setDismissed(false);
      onSent(posted);
    };
    send.mutate({ ...draft, to: audience.to?.id }, { onSuccess });
  }

  const show = use(ShowOverlay);
  function makeTask() {
    const onAdded = () => edit(() => ({ text: '', grants: undefined }));
    const start = { text, agent: woken[0]?.id, room: company.room, grants: draft.grants, onAdded };
    show({ kind: 'task', start: { ...start, attached: attachments.length > 0 } });
  }

  return (
    <div className="flex flex-col gap-2">
      <div
        className={`rounded-xl border bg-raised shadow-xs has-[textarea:focus]:border-accent ${files.dragging ? 'border-dashed border-accent' : 'border-edge'}`}
      >
        <MentionField
          text={text}
          placeholder={
            files.dragging ? 'Drop to attach' : place.kind === 'room' ? 'Start a conversation…' : 'Write a message…'
          }
          company={company}
          suggest={place.kind === 'room' ? 'below' : 'above'}
          onText={(next) => {
            edit(() => ({ text: next }));
            warm();
          }}
          onEnter={submit}
          onFiles={files.add}
        />
        <AttachmentChips
          attachments={attachments}
          uploads={files.uploads}
          onRemove={(id) => edit((now) => ({ attachments: now.attachments.filter((file) => file.id !== id) }))}
        />
        <div className="flex items-center gap-1.5 p-2 pt-1">
          <FilePicker ref={picker} onPick={files.add} />
          <IconButton icon={Paperclip} label="Attach files" onClick={() => picker.current?.click()} />
          {text.trim() !== '' && <IconButton icon={ListPlus} label="Make a task of this" onClick={makeTask} />}
          <AudienceLine audience={audience} company={company} written={written} onDismiss={() => setDismissed(true)} />
          {(draft.grants || woken.some(({ mode }) => mode !== 'assistant')) && (
            <GrantsPicker grants={draft.grants} onChange={(grants) => edit(() => ({ grants }))} />
          )}
          <Button tone="primary" icon={ArrowUp} disabled={!sendable} busy={send.isPending} onClick={submit}>
            <span className="max-sm:sr-only">Send</span>
          </Button>
        </div>
      </div>
      {woken.map(({ id, name, problem }) => problem && <Callout key={id} tone="warn" text={`@${name}: ${problem}`} />)}
      <ErrorNote error={files.problem} />
      <ErrorNote
        error={excess > 0 && `This is ${counted(excess, 'character')} too long. Attach it as a file instead.`}
      />
      <ErrorNote error={send.error && `Not sent. ${messageOf(send.error)}`} retry={submit} />
    </div>
  );
}
