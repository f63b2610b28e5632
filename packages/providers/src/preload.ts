/**
 * Starts loading a large library now, so that neither start-up nor the first message waits for it. A failure
 * surfaces where the result is awaited.
 */
export function preload<T>(load: () => Promise<T>): Promise<T> {
  const loading = load();
  loading.catch(() => {});
  return loading;
}
