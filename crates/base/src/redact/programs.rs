//! The commands that store or present a secret where no name says so.
//!
//! A flag such as `--password` or `--api-key` needs no row, whatever its program.

/// Where in a command the secret stands. Flags are parted by spaces.
#[derive(Clone, Copy)]
pub enum SecretAt {
    /// `-p x`, `-px` or `--flag=x`. A flag that ends in a colon is as on Windows: `/p:x`.
    Flag(&'static str),
    /// Only `-px`. After a space comes something else.
    Attached(&'static str),
    /// After a user's name and this character, in a flag's value: `-u ann:x`.
    FlagAfter(&'static str, char),
    /// The same in any argument: `scott/x@db`.
    ArgumentAfter(char),
    /// After this character, in an argument that starts with it.
    Prefixed(char),
    /// The argument after the subcommand that has this number, from 0. Flags do not count.
    Argument(usize),
    /// The last argument, if at least this many others come before it.
    Last(usize),
    /// The value of each `name=x`.
    Values,
}

use SecretAt::{Argument, ArgumentAfter, Attached, Flag, FlagAfter, Last, Prefixed, Values};

const MYSQL: &str = "mysql mysqladmin mysqlcheck mysqldump mysqlimport mysqlpump mysqlsh mysqlshow \
                     mysqlslap mysqlbinlog mariadb mariadb-admin mariadb-dump mariabackup mycli";
const MONGO: &str =
    "mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat mongotop";
const REDIS: &str = "redis-cli redis-benchmark valkey-cli keydb-cli";
const LDAP: &str = "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd ldapcompare";
const ORACLE: &str = "sqlplus sqlldr sqlcl sql expdp impdp exp imp rman dgmgrl conn";

/// The programs, in lower case; the words that have to follow in this order, each of them one of
/// the spellings between `|`; and where the secret stands.
#[rustfmt::skip]
pub const COMMANDS: &[(&str, &str, SecretAt)] = &[
    // HTTP and file transfer
    ("curl", "", FlagAfter("-u -U --user --proxy-user -E --cert", ':')),
    ("curl", "", Flag("-b --oauth2-bearer --pass")),
    ("http https xh httpie", "", FlagAfter("-a --auth", ':')),
    ("ab hey", "", FlagAfter("-A -P -a", ':')),
    ("lftp", "", FlagAfter("-u", ',')),
    ("ncftp ncftpget ncftpput sshpass", "", Flag("-p")),
    ("plink pscp psftp putty", "", Flag("-pw")),
    ("ngrok", "", FlagAfter("--basic-auth --auth -auth", ':')),
    ("ngrok", "authtoken|add-authtoken|add-api-key", Argument(0)),
    ("rclone", "obscure", Argument(0)),
    ("swaks", "", Flag("-ap")),
    ("machine", "login password", Argument(0)),
    // Databases
    (MYSQL, "", Attached("-p")),
    ("mysqladmin mariadb-admin", "password", Argument(0)),
    (MONGO, "", Flag("-p")),
    (REDIS, "", Flag("-a --pass")),
    (REDIS, "auth", Last(0)),
    (REDIS, "requirepass|masterauth", Argument(0)),
    (REDIS, "setuser", Prefixed('>')),
    (ORACLE, "", ArgumentAfter('/')),
    ("sqlcmd osql bcp isql tsql sqsh mssql-cli", "", Flag("-P")),
    ("isql iusql", "-v", Argument(2)),
    ("db2 connect", "user using", Argument(0)),
    ("cqlsh cypher-shell couchbase-cli cbq cbimport beeline hdbsql isql-fb influx", "", Flag("-p")),
    ("vsql", "", Flag("-w")),
    ("nodetool", "", Flag("-pw")),
    ("influx", "", Flag("-t")),
    ("neo4j-admin", "set-initial-password", Argument(0)),
    ("etcdctl", "", FlagAfter("--user", ':')),
    ("etcdctl", "user add", ArgumentAfter(':')),
    // Queues and object stores
    ("rabbitmqctl", "add_user|change_password|authenticate_user", Argument(1)),
    ("rabbitmqadmin", "", Flag("-p")),
    ("mosquitto_pub mosquitto_sub mosquitto_rr mqttx", "", Flag("-P")),
    ("mosquitto_passwd htpasswd", "-b", Last(1)),
    ("mc mcli", "alias set", Argument(3)),
    ("mc mcli", "config host add", Argument(3)),
    ("mc mcli", "admin user add", Argument(2)),
    // Logging in
    ("login", "", Flag("-p")),
    ("vault bao", "login|unseal|unwrap", Argument(0)),
    ("bw", "login", Argument(1)),
    ("bw", "unlock", Argument(0)),
    ("bw op", "", Flag("--session")),
    ("cargo wandb", "login", Argument(0)),
    ("cf", "auth", Argument(1)),
    ("doctl fly flyctl codecov snyk", "", Flag("-t")),
    ("snyk", "auth", Argument(0)),
    ("twine poetry pio jfrog jf fastlane altool", "", Flag("-p")),
    ("poetry", "config", Argument(2)),
    ("bundle yarn", "config", ArgumentAfter(':')),
    ("composer", "config", Argument(2)),
    ("nuget", "", Flag("-k -ApiKey")),
    ("nuget", "setapikey", Argument(0)),
    ("gem", "push", Flag("-k")),
    ("skopeo podman buildah", "", FlagAfter("--creds --src-creds --dest-creds", ':')),
    ("java jenkins-cli", "", FlagAfter("-auth", ':')),
    ("kubectl", "", Flag("--certificate-key")),
    ("tailscale", "", Flag("--authkey")),
    // Stores of secrets
    ("secret secrets secretsmanager keyvault", "set|put|create|add|update|create-secret|put-secret-value|update-secret",
        Flag("--body -b --value --secret-string --secret-binary --string-value --data --plaintext")),
    ("secret secrets", "set|create|put|add|generic", Values),
    ("ssm", "put-parameter", Flag("--value")),
    ("kms", "encrypt", Flag("--plaintext")),
    ("vault bao", "put|patch|write", Values),
    ("security", "add-generic-password|add-internet-password", Flag("-w -p")),
    ("security", "create-keychain|unlock-keychain|set-keychain-password", Flag("-p -o")),
    ("security", "import|export", Flag("-P")),
    ("security", "set-key-partition-list", Flag("-k")),
    ("user-secrets", "set", Argument(1)),
    ("doppler infisical", "secrets set", Argument(1)),
    ("pulumi", "set --secret", Last(0)),
    ("chamber", "write", Argument(2)),
    ("credstash", "put", Argument(1)),
    ("ansible-vault", "encrypt_string", Argument(0)),
    ("travis", "encrypt", Values),
    ("glab", "variable set", Argument(1)),
    ("convertto-securestring", "", Flag("-String")),
    ("convertto-securestring", "", Argument(0)),
    ("set-secret", "", Argument(1)),
    // Accounts and networks
    ("useradd usermod chpass psexec ipmitool evil-winrm rdesktop", "", Flag("-p -P")),
    ("net", "user", Argument(1)),
    ("net", "use", Last(1)),
    ("cmdkey xfreerdp wfreerdp", "", Flag("/pass: /p:")),
    ("schtasks", "", Flag("/rp /p")),
    ("dscl", "-passwd", Last(1)),
    ("smbclient smbget smbmap rpcclient smbcacls net", "", FlagAfter("-U --user", '%')),
    ("samba-tool", "user create|add", Argument(1)),
    (LDAP, "", Flag("-w")),
    ("ldappasswd slappasswd", "", Flag("-s -a")),
    ("snmpwalk snmpget snmpset snmpbulkwalk", "", Flag("-c -A -X")),
    ("wpa_passphrase", "", Argument(1)),
    ("networksetup", "-setairportnetwork", Argument(2)),
    ("x11vnc", "-storepasswd", Argument(0)),
    ("grafana-cli grafana", "reset-admin-password", Argument(0)),
    // Keys, archives and hashes
    ("openssl", "", FlagAfter("-passin -passout -pass -password", ':')),
    ("openssl", "", Flag("-k -K -hmac")),
    ("openssl", "passwd", Last(0)),
    ("mkpasswd", "", Last(0)),
    ("caddy", "hash-password", Flag("--plaintext -p")),
    ("ssh-keygen", "", Flag("-N -P")),
    ("signtool", "", Flag("/p")),
    ("apksigner", "", FlagAfter("--ks-pass --key-pass", ':')),
    ("keytool", "-storepasswd|-keypasswd", Flag("-new")),
    ("zip unzip", "", Flag("-P")),
    ("7z 7za 7zz rar unrar", "", Attached("-p")),
    ("qpdf", "--encrypt", Argument(0)),
    ("qpdf", "--encrypt", Argument(1)),
    ("oathtool", "", Last(0)),
];

/// Commands that read a secret on standard input, though they do not name one.
#[rustfmt::skip]
pub const READS_A_SECRET: &[&str] = &[
    "sudo -S", " login", "kinit", "cryptsetup", "unseal", " secrets ", "secret-tool", "env add",
    "pass insert", "keyring set", "ansible-vault", "ssh-add", "signin", "unlock", "--passphrase-fd",
];
