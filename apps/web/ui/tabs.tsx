import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'react-router';
import css from './tabs.module.css';
import { useUrlChoice, type Choices } from './url-state.ts';

interface TabsProps {
  /** The parameter in the address that holds the choice. */
  name: string;
  label: string;
  choices: Choices<string>;
  compact?: boolean;
}

export function Tabs({ name, label, choices, compact }: TabsProps): ReactNode {
  const [parameters] = useSearchParams();
  const current = useUrlChoice(name, choices);
  return (
    <nav className={css.tabs} aria-label={label} data-compact={compact}>
      {Object.entries(choices).map(([value, choice]) => (
        <Link
          key={value}
          replace
          to={`?${new URLSearchParams({ ...Object.fromEntries(parameters), [name]: value })}`}
          aria-current={value === current}
        >
          {choice.label}
        </Link>
      ))}
    </nav>
  );
}
