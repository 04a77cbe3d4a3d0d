import type { Ref } from 'react';

/** Unseen: a button opens it with `ref.current.click()`. */
export function FilePicker({ ref, onPick }: { ref: Ref<HTMLInputElement>; onPick: (files: File[]) => void }) {
  return (
    <input
      ref={ref}
      type="file"
      multiple
      hidden
      onChange={({ target }) => {
        onPick([...(target.files ?? [])]);
        // Or the same file could not be picked twice.
        target.value = '';
      }}
    />
  );
}
