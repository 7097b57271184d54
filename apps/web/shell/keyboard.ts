import { useWindowEvent } from '@mantine/hooks';
import { useRef } from 'react';
import { useNavigate } from 'react-router';
import { SECTIONS } from './sections.ts';

const OWNS_ITS_KEYS =
  'input:not([type=checkbox]), textarea, select, [role=dialog], [role=menu], [aria-haspopup][aria-expanded=true]';

function focusRow(step: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>('main .row-link')];
  const current = rows.findIndex((row) => row.closest('tr, li')?.contains(document.activeElement));
  rows[Math.max(0, current + step)]?.focus();
}

function selectRow(): void {
  const box = document.activeElement?.closest('tr')?.querySelector<HTMLElement>('input[type=checkbox]');
  box?.click();
}

export function useShortcuts(openJump: () => void): void {
  const navigate = useNavigate();
  const previous = useRef('');

  function actionFor({ key, ctrlKey, metaKey, altKey, target }: KeyboardEvent): (() => unknown) | undefined {
    if (key === 'k' && (ctrlKey || metaKey)) return openJump;
    if (ctrlKey || metaKey || altKey || (target as Element).closest(OWNS_ITS_KEYS)) return undefined;
    const section = previous.current === 'g' && SECTIONS.find((one) => one.key === key);
    previous.current = key;
    if (section) return () => navigate(section.to);
    const search = document.querySelector<HTMLElement>('main input[type=search]');
    return {
      j: () => focusRow(1),
      k: () => focusRow(-1),
      x: selectRow,
      '/': search ? () => search.focus() : openJump,
    }[key];
  }

  useWindowEvent('keydown', (event) => {
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
