/** A refusal, in the service's words. */
export class ApiError extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export function invalid(message: string): ApiError {
  return new ApiError(400, "INVALID_PARAMETER_VALUE", message);
}

export function denied(message: string): ApiError {
  return new ApiError(403, "PERMISSION_DENIED", message);
}

export function missing(message: string, code = "RESOURCE_DOES_NOT_EXIST"): ApiError {
  return new ApiError(404, code, message);
}

/** The service's error for an injected status. */
export function overloaded(status: number, path: string): ApiError {
  if (status === 429) {
    // SCIM reports throttling as a server error.
    return new ApiError(path.includes("/scim/") ? 500 : 429, "REQUEST_LIMIT_EXCEEDED", "Too many requests.");
  }
  if (status === 503) return new ApiError(503, "TEMPORARILY_UNAVAILABLE", "The service is unavailable.");
  if (status === 504) return new ApiError(504, "DEADLINE_EXCEEDED", "The request timed out.");
  return new ApiError(status, "INTERNAL_ERROR", "The request could not be completed.");
}
