import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useRef, type ReactNode } from 'react';
import { Loaded } from './states.tsx';

interface PagedListProps<Item> {
  label: string;
  query: UseInfiniteQueryResult<Item[]>;
  /** A guess in pixels; rows are measured once shown. */
  rowHeight: number;
  empty: ReactNode;
  children: (item: Item) => ReactNode;
}

type Identified = { id: string | number };

/** A list of any length: it draws only the rows in sight, and fetches the next page near its end. */
export function PagedList<Item extends Identified>(props: PagedListProps<Item>): ReactNode {
  return (
    <Loaded query={props.query}>
      {(items) => (items.length > 0 ? <Rows {...props} items={items} /> : props.empty)}
    </Loaded>
  );
}

function Rows<Item extends Identified>(props: PagedListProps<Item> & { items: Item[] }): ReactNode {
  const { items, query } = props;
  const scroller = useRef<HTMLDivElement>(null);
  // oxlint-disable-next-line react/incompatible-library -- the build does not use React Compiler
  const list = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => props.rowHeight,
    getItemKey: (index) => items[index]?.id ?? index,
    overscan: 10,
  });
  const rows = list.getVirtualItems();
  const wantsMore =
    rows.at(-1)?.index === items.length - 1 && query.hasNextPage && !query.isFetching && !query.isError;
  const { fetchNextPage } = query;
  useEffect(() => {
    if (wantsMore) void fetchNextPage();
  }, [wantsMore, fetchNextPage]);

  return (
    <div className="scroll" ref={scroller}>
      <ul className="paged-list" aria-label={props.label} style={{ height: list.getTotalSize() }}>
        {rows.map(({ key, index, start }) => {
          const item = items[index];
          return (
            <li key={key} data-index={index} ref={list.measureElement} style={{ top: start }}>
              {item && props.children(item)}
            </li>
          );
        })}
      </ul>
    </div>
  );
}
