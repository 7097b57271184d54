import { useElementSize } from '@mantine/hooks';
import { useState, type MouseEvent, type ReactNode } from 'react';
import { useNavigate } from 'react-router';
import type { FleetMap } from '#contracts/overview';
import type { Status } from '#contracts/result';
import { STATUS, STATUSES } from '../../ui/looks.ts';
import css from './fleet-map.module.css';

export type MapItem = FleetMap['items'][number];

/** Each in a cell of ten units: a block, a frame, a diamond and a small dot. */
const SHAPES: Record<Status, string> = {
  drifted: 'm1 1h8v8h-8z',
  unknown: 'm1 1h8v8h-8zm2 2h4v4h-4z',
  pending: 'm5 .5l4.5 4.5-4.5 4.5-4.5-4.5z',
  clean: 'm3 5a2 2 0 1 0 4 0a2 2 0 1 0-4 0',
};

export function DotLegend(): ReactNode {
  return (
    <div className={css.legend}>
      {STATUSES.map((status) => (
        <span key={status}>
          <svg viewBox="0 0 10 10" width={9} aria-hidden data-tone={STATUS[status].tone}>
            <path d={`M0 0${SHAPES[status]}`} />
          </svg>{' '}
          {STATUS[status].label}
        </span>
      ))}
    </div>
  );
}

/** Thousands of workspaces as four paths. The keyboard reaches them through their account's list. */
export function Dots({ items, cell }: { items: MapItem[]; cell: number }): ReactNode {
  const navigate = useNavigate();
  const { ref, width } = useElementSize<HTMLDivElement>();
  const [hovered, setHovered] = useState<MapItem>();
  const columns = Math.floor((width || 320) / cell);
  const rows = Math.ceil(items.length / columns);

  function itemAt({ currentTarget, clientX, clientY }: MouseEvent): MapItem | undefined {
    const { left, top } = currentTarget.getBoundingClientRect();
    return items[Math.floor((clientY - top) / cell) * columns + Math.floor((clientX - left) / cell)];
  }

  function pathOf(status: Status): string {
    return items
      .map((item, index) =>
        item.status === status
          ? `M${(index % columns) * 10} ${Math.floor(index / columns) * 10}${SHAPES[status]}`
          : '',
      )
      .join('');
  }

  return (
    <div ref={ref} aria-hidden title={hovered && `${hovered.name}: ${STATUS[hovered.status].label}`}>
      {/* oxlint-disable-next-line jsx-a11y/click-events-have-key-events, jsx-a11y/no-static-element-interactions -- see above */}
      <svg
        className={css.dots}
        width={columns * cell}
        height={rows * cell}
        viewBox={`0 0 ${columns * 10} ${rows * 10}`}
        onMouseMove={(event) => setHovered(itemAt(event))}
        onClick={(event) => {
          const item = itemAt(event);
          if (item) void navigate(`/workspaces/${item.id}`);
        }}
      >
        {STATUSES.map((status) => (
          <path key={status} d={pathOf(status)} data-tone={STATUS[status].tone} />
        ))}
      </svg>
    </div>
  );
}
