/** The file of exactly that name, or else of that name in another Unicode form, as macOS may write it. */
export function findFile<File extends { name: string }>(files: File[], name: string): File | undefined {
  return (
    files.find((file) => file.name === name) ??
    files.find((file) => file.name.normalize() === name.normalize())
  );
}
