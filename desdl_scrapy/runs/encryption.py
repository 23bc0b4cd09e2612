"""Encrypts what an open run stores, when its script has secrets.

A site hands a secret back in links, hidden fields, pages and cookies, in spellings that no
placeholder could restore. So all of those are stored under a key made from the secrets themselves,
which a worker has anyway and a reader of the database has not.
"""

import hashlib
import json
import os
from typing import Self

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from desdl_scrapy.digests import digest
from desdl_scrapy.errors import InputError
from desdl_scrapy.script.secrets import Secrets

_NONCE_BYTES = 12


class Cipher:
    def __init__(self, secrets: Secrets, salt: str) -> None:
        self._key = b""
        if secrets:
            password = json.dumps(secrets.values, sort_keys=True).encode()
            self._key = hashlib.scrypt(password, salt=salt.encode(), n=2**14, r=8, p=1, dklen=32)
        self.description = f"{salt}:{self.name_of(salt)}"

    @classmethod
    def new(cls, secrets: Secrets) -> Self:
        return cls(secrets, os.urandom(16).hex())

    @classmethod
    def described(cls, secrets: Secrets, description: str) -> Self:
        cipher = cls(secrets, description.partition(":")[0])
        if cipher.description != description:
            raise InputError(
                "the unfinished run began with other values of the secrets",
                cure="give the same ones, or start a new run",
            )
        return cipher

    def name_of(self, *parts: object) -> str:
        """A digest against which nobody can try guesses cheaply."""
        return digest(self._key.hex(), *parts)

    def encrypt(self, data: bytes) -> bytes:
        if not self._key:
            return data
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + AESGCM(self._key).encrypt(nonce, data, None)

    def decrypt(self, data: bytes) -> bytes:
        if not self._key:
            return data
        return AESGCM(self._key).decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], None)
