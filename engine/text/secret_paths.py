"""Detects files that hold credentials from their paths. It prefers false positives to false negatives."""

import re
from unicodedata import normalize

_KEY_FILE_PATTERN = re.compile(
    r"""(?ix) (?:^|[/\\]) (?:
        \.env[^/\\]* | [^/\\]*\.(?:env|pem|key|p12|pfx|jks|keystore|kdbx|ppk|gpg|asc|tfvars|tfstate|ovpn)
      | id_(?:rsa|dsa|ecdsa|ed25519)[^/\\]* | [._](?:netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|s3cfg)
      | \.(?:ssh|aws|gnupg|kube|docker|password-store|secrets)[/\\].*
    )$"""
)
_SECRET_NAME = r"secrets?|credentials?|creds|pass(?:words?|wd|phrases?)|api[_ -]?keys?"
_JAPANESE_SECRET_NAME = "パスワード|パスフレーズ|暗証番号|認証情報|ログイン情報|秘密鍵|機密"
# A directory must end with the name: `password-manager/` is a project, but `db-passwords/` holds secrets.
_SECRET_PATH_PATTERN = re.compile(
    rf"""(?ix) (?<![^/\\._ -]) (?:{_SECRET_NAME}) [/\\] | (?:{_JAPANESE_SECRET_NAME}) [^/\\]{{0,4}} [/\\]
    | (?: (?:(?<![a-z])|(?-i:(?=[A-Z]))) (?:{_SECRET_NAME}|pwd?s?|logins) (?-i:(?![a-z])) | {_JAPANESE_SECRET_NAME} )
      [^/\\]* $"""
)


def is_key_file(path: str) -> bool:
    """Return whether `path` names a file format for credentials, such as `.env`, which contains no prose."""
    return bool(_KEY_FILE_PATTERN.search(path))


def is_secret_file(path: str) -> bool:
    """Return whether the name or a directory of `path` suggests credentials. A directory ends with a separator."""
    return is_key_file(path) or bool(_SECRET_PATH_PATTERN.search(normalize("NFKC", path)))
