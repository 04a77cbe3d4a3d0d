import type { ComponentProps } from 'react';
import { LIMITS } from '../../src/protocol/limits.ts';
import { CONTROL, VERBATIM } from './field.tsx';

interface Props extends Omit<ComponentProps<'input'>, 'onChange'> {
  onChange: (words: string) => void;
}

export function SearchBox({ onChange, ...props }: Props) {
  return (
    <input
      type="search"
      maxLength={LIMITS.queryChars}
      onChange={({ target }) => onChange(target.value)}
      className={CONTROL}
      {...VERBATIM}
      {...props}
    />
  );
}
