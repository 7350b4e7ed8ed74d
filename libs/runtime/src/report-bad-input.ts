import type { Interceptor } from "@connectrpc/connect";

/**
 * A handler may read its stream on the side, and treat a broken one as finished. The caller must
 * still be told of a message that was malformed or too large, so the response ends with that error.
 */
export const reportBadInput: Interceptor = (next) => async (request) => {
  if (!request.stream) return next(request);
  let failure: unknown;
  const noted = (error: unknown): never => {
    failure = error;
    throw error;
  };
  const response = await next({ ...request, message: mapNext(request.message, (result) => result.catch(noted)) });
  if (!response.stream) return response;
  const checked = <T>(result: IteratorResult<T>): IteratorResult<T> => {
    if (result.done && failure !== undefined) throw failure;
    return result;
  };
  return { ...response, message: mapNext(response.message, (result) => result.then(checked)) };
};

type Next<T> = Promise<IteratorResult<T>>;

function mapNext<T>(source: AsyncIterable<T>, map: (result: Next<T>) => Next<T>): AsyncIterable<T> {
  return {
    [Symbol.asyncIterator]() {
      const iterator = source[Symbol.asyncIterator]();
      return {
        next: () => map(iterator.next()),
        return: iterator.return?.bind(iterator),
        throw: iterator.throw?.bind(iterator),
      };
    },
  };
}
