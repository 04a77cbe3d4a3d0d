import { useMutation } from '@tanstack/react-query';
import { Button } from './button.tsx';
import { Dialog } from './dialog.tsx';
import { FormFoot } from './form-foot.tsx';

interface Props {
  title: string;
  consequence: string;
  verb: string;
  act: () => Promise<unknown>;
  onClose: () => void;
}

export function ConfirmDialog({ title, consequence, verb, act, onClose }: Props) {
  const action = useMutation({ mutationFn: act, onSuccess: onClose });
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="space-y-4">
        <p>{consequence}</p>
        <FormFoot error={action.error}>
          <Button onClick={onClose}>Cancel</Button>
          <Button tone="danger" busy={action.isPending} onClick={() => action.mutate()}>
            {verb}
          </Button>
        </FormFoot>
      </div>
    </Dialog>
  );
}
