/** An error as AWS reports it. Each protocol has its own way to put one on the wire. */
export class AwsError extends Error {
  readonly status: number;

  constructor(type: string, message: string, status = 400) {
    super(message);
    this.name = type;
    this.status = status;
  }
}

export function invalidInput(message: string): AwsError {
  return new AwsError("InvalidInputException", message);
}

export function notFound(message: string): AwsError {
  return new AwsError("EntityNotFoundException", message);
}

export function accessDenied(message: string): AwsError {
  return new AwsError("AccessDeniedException", message);
}

export function limitExceeded(message: string): AwsError {
  return new AwsError("ResourceNumberLimitExceededException", message);
}

/** The service never says which of the two it was. */
export function absentOrForbidden(): AwsError {
  return accessDenied(
    "Resource does not exist or requester is not authorized to access requested permissions.",
  );
}

export function invalidModification(): AwsError {
  return invalidInput("Permissions modification is invalid.");
}
