import { useState } from 'react';

/** Whether a part is folded away, which this browser remembers. */
export function useFolded(name: string): [folded: boolean, toggle: () => void] {
  const key = `folded ${name}`;
  const [folded, setFolded] = useState(() => localStorage.getItem(key) !== null);
  function toggle() {
    if (folded) localStorage.removeItem(key);
    else localStorage.setItem(key, '');
    setFolded(!folded);
  }
  return [folded, toggle];
}
