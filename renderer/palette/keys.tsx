import type { ReactNode } from 'react';

export function Keys({ keys }: { keys: string[] }): ReactNode {
  return (
    <span className="keys">
      {keys.map((key) => (
        <kbd key={key}>{key}</kbd>
      ))}
    </span>
  );
}
