import { Button, UnstyledButton, VisuallyHidden } from '@mantine/core';
import { IconArrowDown, IconArrowUp } from '@tabler/icons-react';
import { Fragment, type ReactNode } from 'react';
import { Link } from 'react-router';
import type { List } from '../api/queries.ts';
import { count, number } from '../text/format.ts';
import { Breakable } from './breakable.tsx';
import { Loaded } from './states.tsx';
import { Ago } from './time.tsx';
import css from './table.module.css';

export interface Column<Row> {
  title: string;
  /** Shown in place of the title; `null` leaves the title to screen readers. */
  header?: ReactNode;
  cell: (row: Row) => ReactNode;
  /** In pixels. Columns without one share what is left. */
  width?: number;
  /** The room that the column needs. A narrow one stands in for wide ones, and goes when they come. */
  needs?: 'medium' | 'wide' | 'widest' | 'narrow';
  end?: boolean;
  sort?: string;
}

export interface Sorting {
  by: string;
  descending: boolean;
  onSort: (by: string) => void;
}

interface TableProps<Row> {
  columns: Column<Row>[];
  rowKey: (row: Row, index: number) => string;
  sorting?: Sorting;
  /** More rows to put below one. */
  below?: (row: Row) => ReactNode;
}

function Heading<Row>({ column, sorting }: { column: Column<Row>; sorting?: Sorting }): ReactNode {
  const { title, header = title, width, needs, end, sort } = column;
  const sorted = sorting !== undefined && sorting.by === sort;
  const [order, Arrow] = sorting?.descending
    ? (['descending', IconArrowDown] as const)
    : (['ascending', IconArrowUp] as const);
  return (
    <th
      scope="col"
      style={{ width }}
      data-needs={needs}
      data-end={end}
      aria-sort={sorted ? order : undefined}
    >
      {sorting && sort ? (
        <UnstyledButton className={css.sort} onClick={() => sorting.onSort(sort)}>
          {header}
          {sorted && <Arrow size={12} aria-hidden />}
        </UnstyledButton>
      ) : (
        (header ?? <VisuallyHidden>{title}</VisuallyHidden>)
      )}
    </th>
  );
}

export function TableRow<Row>({ columns, row }: { columns: Column<Row>[]; row: Row }): ReactNode {
  return (
    <tr>
      {columns.map(({ title, cell, needs, end }) => (
        <td key={title} data-needs={needs} data-end={end}>
          {cell(row)}
        </td>
      ))}
    </tr>
  );
}

export function Table<Row>({
  rows,
  columns,
  rowKey,
  sorting,
  below,
}: TableProps<Row> & { rows: Row[] }): ReactNode {
  return (
    <table className={css.table}>
      <thead>
        <tr>
          {columns.map((column) => (
            <Heading key={column.title} column={column} sorting={sorting} />
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <Fragment key={rowKey(row, index)}>
            <TableRow columns={columns} row={row} />
            {below?.(row)}
          </Fragment>
        ))}
      </tbody>
    </table>
  );
}

interface PagedProps<Row> {
  list: List<Row>;
  empty: ReactNode;
  /** What the rows are, such as `finding`. With it, the list always ends with its total. */
  noun?: string | [one: string, many: string];
}

function extent<Row>({ data, hasNextPage }: List<Row>, noun: PagedProps<Row>['noun']): string {
  const shown = data?.length ?? 0;
  const total = hasNextPage ? data?.total : shown;
  if (total === undefined) return `The first ${number(shown)}`;
  const [one, many] = [noun].flat();
  const all = one ? count(total, one, many) : number(total);
  return shown < total
    ? `The first ${number(shown)} of ${data?.totalIsMinimum ? 'at least ' : ''}${all}`
    : all;
}

/** A list in each of its states, with the way to its next page. */
export function Paged<Row>({
  list,
  empty,
  noun,
  children,
}: PagedProps<Row> & { children: (rows: Row[]) => ReactNode }): ReactNode {
  const shown = list.data?.length ?? 0;
  return (
    <div aria-busy={list.isPlaceholderData}>
      <Loaded query={list}>{(rows) => (rows.length > 0 ? children(rows) : empty)}</Loaded>
      {(list.hasNextPage || (noun && shown > 0)) && (
        <div className={css.more}>
          {extent(list, noun)}
          {list.hasNextPage && (
            <Button loading={list.isFetchingNextPage} onClick={() => void list.fetchNextPage()}>
              Show more
            </Button>
          )}
        </div>
      )}
    </div>
  );
}

export function PagedTable<Row>({
  list,
  empty,
  noun,
  ...table
}: PagedProps<Row> & TableProps<Row>): ReactNode {
  return (
    <Paged list={list} empty={empty} noun={noun}>
      {(rows) => <Table rows={rows} {...table} />}
    </Paged>
  );
}

/** A last, quiet column that says how long ago. */
export function agoColumn<Row>(
  title: string,
  needs: Column<Row>['needs'],
  timeOf: (row: Row) => string | null,
): Column<Row> {
  const cell = (row: Row): ReactNode => (
    <span className="muted">
      <Ago at={timeOf(row)} />
    </span>
  );
  return { title, width: 96, needs, end: true, cell };
}

export function byId({ id }: { id: string }): string {
  return id;
}

interface RowLinkProps {
  to: string;
  tags?: ReactNode;
  /** A quieter line below. */
  detail?: ReactNode;
  children: string;
}

/** The link that a click anywhere on its row follows. */
export function RowLink({ to, tags, detail, children }: RowLinkProps): ReactNode {
  return (
    <>
      <div className={css.name}>
        <Link to={to} className="row-link">
          <Breakable>{children}</Breakable>
        </Link>
        {tags}
      </div>
      {detail && <span className="muted truncate">{detail}</span>}
    </>
  );
}

export function Clipped({ children }: { children: string | null }): ReactNode {
  return children ? (
    <span className="truncate" title={children}>
      {children}
    </span>
  ) : (
    <span className="muted">–</span>
  );
}

/** A frame for a small table inside a row. */
export function Inset({ children }: { children: ReactNode }): ReactNode {
  return <div className={css.inset}>{children}</div>;
}
