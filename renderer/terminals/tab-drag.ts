import { useState, type ComponentProps, type DragEvent } from 'react';

/** A type of our own, which no text field takes. */
const dragType = 'application/x-sconsole-terminal';

/** A drag's data cannot be read before the drop, and a target must know sooner whether it is its own. */
let dragged: number | undefined;

type Handlers<Name extends keyof ComponentProps<'div'>> = Pick<
  ComponentProps<'div'> & ComponentProps<'button'>,
  Name
>;

export function dragsTab(agent: number): Handlers<'draggable' | 'onDragStart'> {
  return {
    draggable: true,
    onDragStart({ dataTransfer }: DragEvent) {
      dragged = agent;
      dataTransfer.setData(dragType, String(agent));
      dataTransfer.effectAllowed = 'move';
    },
  };
}

/**
 * Properties that make an agent's tab or pane take another's tab.
 * `placeAt` is given the pointer's position in the element, each way from 0 to 1.
 */
export function useTabDrop<Place extends string>(
  owner: number,
  placeAt: (x: number, y: number) => Place,
  take: (agent: number, place: Place) => void,
): Handlers<'onDragOver' | 'onDragLeave' | 'onDrop'> & { 'data-drop': Place | undefined } {
  const [hovered, setHovered] = useState<Place>();
  function claim(event: DragEvent): Place | undefined {
    if (!event.dataTransfer.types.includes(dragType) || dragged === owner) return undefined;
    event.preventDefault();
    const { left, top, width, height } = event.currentTarget.getBoundingClientRect();
    return placeAt((event.clientX - left) / width, (event.clientY - top) / height);
  }
  return {
    'data-drop': hovered,
    onDragOver: (event: DragEvent) => setHovered(claim(event)),
    onDragLeave: () => setHovered(undefined),
    onDrop(event: DragEvent) {
      setHovered(undefined);
      const place = claim(event);
      if (place && dragged !== undefined) take(dragged, place);
    },
  };
}
