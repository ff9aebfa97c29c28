const NOT_AUTHENTICATED = "Server failed to authenticate the request.";
const BAD_ACL = "The access control list value is invalid.";

/** The status and the message of each code. Messages are as vague as the service's own. */
const ERRORS = {
  AuthenticationFailed: [403, `${NOT_AUTHENTICATED} The Authorization header or its signature is wrong.`],
  AuthorizationFailure: [403, "This request is not authorized to perform this operation."],
  AuthorizationPermissionMismatch: [
    403,
    "This request is not authorized to perform this operation using this permission.",
  ],
  ConditionNotMet: [412, "The condition specified using HTTP conditional header(s) is not met."],
  DefaultAclOnFileNotAllowed: [400, "Default ACL is not allowed on a file."],
  DirectoryNotEmpty: [
    409,
    "The recursive query parameter value must be true to delete a non-empty directory.",
  ],
  EndpointUnsupportedAccountFeatures: [409, "This endpoint does not support the features of this account."],
  FilesystemAlreadyExists: [409, "The specified filesystem already exists."],
  FilesystemBeingDeleted: [409, "The specified filesystem is being deleted."],
  FilesystemNotFound: [404, "The specified filesystem does not exist."],
  HierarchicalNamespaceNotEnabled: [
    400,
    "This operation is only supported on a hierarchical namespace account.",
  ],
  InternalError: [500, "The server encountered an internal error. Please retry the request."],
  // The service misspells this code when an ACL has too many entries.
  InvaldAccessControlList: [400, BAD_ACL],
  InvalidAccessControlList: [400, BAD_ACL],
  InvalidAuthenticationInfo: [401, `${NOT_AUTHENTICATED} See the www-authenticate header.`],
  InvalidDestinationPath: [409, "The specified path, or an element of the path, is not a valid destination."],
  InvalidFlushPosition: [
    400,
    "The position is not the length of the file after appending the uploaded data.",
  ],
  InvalidHeaderValue: [400, "The value for one of the HTTP headers is not in the correct format."],
  InvalidNamedUserOrNamedGroup: [
    400,
    "The named user or named group in the access control list is not valid.",
  ],
  InvalidOwner: [400, "The owner or group is not valid."],
  InvalidPermission: [400, "The permission value is invalid."],
  InvalidPropertyName: [400, "A property name or value is not valid."],
  InvalidQueryParameterValue: [
    400,
    "Value for one of the query parameters specified in the request URI is invalid.",
  ],
  InvalidResourceName: [400, "The specified resource name contains invalid characters."],
  InvalidUri: [400, "The request URI is invalid."],
  KeyBasedAuthenticationNotPermitted: [
    403,
    "Key based authentication is not permitted on this storage account.",
  ],
  MissingRequiredHeader: [400, "An HTTP header that's mandatory for this request is not specified."],
  MissingRequiredQueryParameter: [
    400,
    "A query parameter that's mandatory for this request is not specified.",
  ],
  NoAuthenticationInformation: [401, `${NOT_AUTHENTICATED} See the www-authenticate header.`],
  OperationTimedOut: [500, "The operation could not be completed within the permitted time."],
  PathAlreadyExists: [409, "The specified path already exists."],
  PathConflict: [
    409,
    "The specified path, or an element of the path, exists and its resource type is invalid for this operation.",
  ],
  PathNotFound: [404, "The specified path does not exist."],
  RemoveAclNotAllowed: [400, "A user, group, other or mask entry cannot be removed."],
  RenameDestinationParentPathNotFound: [404, "The parent directory of the destination path does not exist."],
  ResourceNotFound: [404, "The specified resource does not exist."],
  ServerBusy: [503, "Operations per second is over the account limit."],
  SetAclMissingAces: [400, "The access control list must hold user, group and other entries."],
  SourcePathNotFound: [404, "The source path for a rename operation does not exist."],
} as const;

export type ErrorCode = keyof typeof ERRORS;

/** A refusal by the dfs API. */
export class StorageError extends Error {
  readonly code: ErrorCode;
  readonly status: number;

  constructor(code: ErrorCode, { detail, status }: { detail?: string; status?: number } = {}) {
    const [usualStatus, message] = ERRORS[code];
    super(detail === undefined ? message : `${message} ${detail}`);
    this.name = "StorageError";
    this.code = code;
    this.status = status ?? usualStatus;
  }
}

export function refuse(code: ErrorCode, detail?: string): never {
  throw new StorageError(code, { detail });
}
