import { useEffect, useEffectEvent, useState } from 'react';
import { messageOf } from '../../src/protocol/failure.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { sizeText } from '../../src/protocol/text.ts';
import type { Attachment } from '../../src/protocol/views.ts';
import { newKey, upload } from '../hub/call.ts';

export interface Upload {
  id: string;
  name: string;
  cancel: () => void;
}

/** Uploads the files that are picked, pasted, or dropped anywhere on the page. */
export function useUploads(attached: number, onUploaded: (attachment: Attachment) => void) {
  const [uploads, setUploads] = useState<Upload[]>([]);
  const [problems, setProblems] = useState<string[]>([]);
  const [dragging, setDragging] = useState(false);
  const refuse = (file: File, why: string) => setProblems((all) => [...all, `${file.name} was not attached. ${why}`]);

  async function start(file: File) {
    const [id, controller] = [newKey(), new AbortController()];
    setUploads((all) => [...all, { id, name: file.name, cancel: () => controller.abort() }]);
    try {
      onUploaded(await upload(file, controller.signal));
    } catch (error) {
      if (!controller.signal.aborted) refuse(file, messageOf(error));
    }
    setUploads((all) => all.filter((each) => each.id !== id));
  }

  function add(files: Iterable<File>) {
    setProblems([]);
    let room = LIMITS.attachmentsPerMessage - attached - uploads.length;
    for (const file of files) {
      if (file.size > LIMITS.attachmentBytes) refuse(file, `It is larger than ${sizeText(LIMITS.attachmentBytes)}.`);
      else if (room-- <= 0) refuse(file, `A message takes at most ${LIMITS.attachmentsPerMessage} files.`);
      else void start(file);
    }
  }

  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    setDragging(event.type === 'dragover');
    if (event.type === 'drop') add(event.dataTransfer.files);
  });

  useEffect(() => {
    const mounted = new AbortController();
    for (const type of ['dragover', 'dragleave', 'drop'] as const) addEventListener(type, (e) => onDrag(e), mounted);
    return () => mounted.abort();
  }, []);

  return { uploads, add, dragging, problem: problems.join('\n'), clearProblem: () => setProblems([]) };
}
