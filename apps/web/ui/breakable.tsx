import { Fragment, type ReactNode } from 'react';

/** So that a long name wraps at its slashes and dots instead of inside a word. */
export function Breakable({ children }: { children: string }): ReactNode {
  return children.split(/(?<=[/.])(?=[a-z])/).map((part, index) => (
    <Fragment key={index}>
      {index > 0 && <wbr />}
      {part}
    </Fragment>
  ));
}
