import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { FormFoot } from '../ui/form-foot.tsx';

interface Props {
  title: string;
  verb: string;
  save: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** A form that closes once it is saved, and otherwise says why not. */
export function SaveDialog({ title, verb, save, onClose, children }: Props) {
  // Nothing that was typed outlives the dialog.
  const saving = useMutation({ mutationFn: save, onSuccess: onClose, gcTime: 0 });
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        className="space-y-4"
        onSubmit={(event) => {
          event.preventDefault();
          saving.mutate();
        }}
      >
        {children}
        <FormFoot error={saving.error}>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" tone="primary" busy={saving.isPending}>
            {verb}
          </Button>
        </FormFoot>
      </form>
    </Dialog>
  );
}
