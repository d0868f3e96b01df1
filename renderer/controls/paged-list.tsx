import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Loaded } from './states.tsx';
import { VirtualList, type Identified } from './virtual-list.tsx';

interface PagedListProps<Item> {
  label: string;
  query: UseInfiniteQueryResult<Item[]>;
  /** A guess in pixels; rows are measured once shown. */
  rowHeight: number;
  empty: ReactNode;
  children: (item: Item) => ReactNode;
}

/** A list of any length: it draws only the rows in sight, and fetches the next page near its end. */
export function PagedList<Item extends Identified>({
  query,
  empty,
  ...list
}: PagedListProps<Item>): ReactNode {
  const onEnd = query.hasNextPage && !query.isFetching && !query.isError ? query.fetchNextPage : undefined;
  return (
    <Loaded query={query}>
      {(items) => (items.length > 0 ? <VirtualList {...list} items={items} onEnd={onEnd} /> : empty)}
    </Loaded>
  );
}
