"""Jira writes its headers and its dates in the language of whoever exports."""

import re
import unicodedata
from functools import cache

# Each field's names in German, French, Spanish, Portuguese, Italian, Dutch, Polish, Czech, Swedish, Danish,
# Norwegian, Finnish, Hungarian, Turkish, Russian, Japanese, Korean and Chinese, where they are known.
JIRA_COLUMNS = {
    "id": "vorgangsschlüssel, schlüssel, clé de ticket, clé du ticket, clé de demande, clé, "
    "clave de incidencia, clave de la incidencia, clave, chave da item, chave do item, chave do problema, "
    "chave, chiave ticket, chiave del ticket, chiave, issuecode, issue-sleutel, sleutel, klucz zgłoszenia, "
    "klucz, klíč požadavku, klíč, ärendenyckel, nyckel, sagsnøgle, nøgle, saksnøkkel, nøkkel, asian avain, "
    "avain, ügykulcs, kulcs, kayıt anahtarı, anahtar, ключ задачи, ключ проблемы, ключ запроса, ключ, "
    "課題キー, キー, 이슈 키, 키, 问题关键字, 事务密钥, 关键字, 議題索引鍵, "
    "vorgangs-id, id de ticket, id de la incidencia, id da item, 課題id",
    "title": "zusammenfassung, résumé, resumen, resumo, riepilogo, sommario, samenvatting, podsumowanie, "
    "souhrn, shrnutí, sammanfattning, resumé, oversigt, sammendrag, yhteenveto, összefoglalás, özet, тема, "
    "резюме, 要約, 요약, 概要, 摘要",
    "body": "beschreibung, descripción, descrição, descrizione, beschrijving, omschrijving, opis, popis, "
    "beskrivning, beskrivelse, kuvaus, leírás, açıklama, описание, 説明, 설명, 描述",
    "created": "erstellt, création, créé, créée, creada, creado, criado, creato, creati, aangemaakt, "
    "gemaakt, utworzono, utworzone, vytvořeno, skapad, skapat, oprettet, opprettet, luotu, létrehozva, "
    "oluşturuldu, создано, дата создания, 作成日, 만듦, 생성일, 创建日期, 已创建, 已建立",
    "versions": "betrifft version(en), betroffene versionen, affecte la/les version(s), versions affectées, "
    "versión(es) afectada(s), versiones afectadas, versões afetadas, versioni interessate, "
    "затронутые версии, 影響バージョン, 影响版本",
    "environment": "umgebung, environnement, entorno, ambiente, omgeving, środowisko, prostředí, miljö, "
    "miljø, окружение, 環境, 환경, 环境",
    "queues": "komponente(n), composant(s), componente(s), componenti, componenten, komponenty, komponenter, "
    "компоненты, コンポーネント, 컴포넌트, 구성 요소, 模块, 组件",
    "priority": "priorität, priorité, prioridad, prioridade, priorità, prioriteit, priorytet, priorita, "
    "prioritet, prioriteetti, prioritás, öncelik, приоритет, 優先度, 우선순위, 优先级, 優先順序",
    "status": "état, statut, estado, situação, stato, stav, tila, állapot, durum, статус, ステータス, 상태, "
    "状态, 狀態",
    "resolution": "lösung, résolution, resolución, resolução, risoluzione, oplossing, rozwiązanie, řešení, "
    "lösning, løsning, ratkaisu, megoldás, çözüm, решение, 解決状況, 해결책, 解决结果",
    "resolved": "erledigt, gelöst, résolu, résolue, resuelta, resuelto, resolvido, risolto, risolti, "
    "opgelost, rozwiązane, vyřešeno, löst, løst, ratkaistu, megoldva, çözüldü, дата решения, решено, "
    "解決日, 해결됨, 已解决",
    "fix_versions": "lösungsversion(en), version(s) corrigée(s), versión(es) corregida(s), "
    "versiones corregidas, versões corrigidas, versioni di correzione, исправить в версиях, "
    "修正バージョン, 수정 버전, 修复的版本, 修复版本",
    "kind": "vorgangstyp, type de ticket, tipo de incidencia, tipo de item, tipo ticket, typ zgłoszenia, "
    "typ požadavku, ärendetyp, тип задачи, 課題タイプ, 이슈 유형, 问题类型",
    "labels": "stichwörter, étiquettes, etiquetas, rótulos, etichette, etykiety, štítky, etiketter, метки, "
    "ラベル, 레이블, 标签",
}

_LOCALES = "cs da de es et fi fr hu is it ja ko nb nl pl pt pt_PT ro ru sk sv tr uk zh zh_Hant"
_YEAR_FIRST = re.compile(r"(\d{4}) ?[年년.] ?(\d+) ?[月월.] ?(\d+) ?[日일.]")
_PERIOD_BEFORE_TIME = re.compile(r"\b([AP]M) ?(\d+:[\d:]+)")


def date_in_english(text: str) -> str:
    """Translate the month's name and the words for AM and PM."""
    pattern, english = _date_words()
    text = _YEAR_FIRST.sub(r"\1-\2-\3 ", _plain(text))
    text = pattern.sub(lambda word: english[word[1]], text)
    return _PERIOD_BEFORE_TIME.sub(r"\2 \1", text)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


@cache
def _date_words() -> tuple[re.Pattern[str], dict[str, str]]:
    from babel import Locale

    in_english = Locale("en").months["format"]["abbreviated"]
    # Java wrote these before it took its names from Unicode's CLDR, as Babel does.
    meanings = {"mrz": {"Mar"}, "vorm": {"AM"}, "nachm": {"PM"}}
    for locale in map(Locale.parse, _LOCALES.split()):
        words = [
            (name, in_english[month])
            for context in ("format", "stand-alone")
            for width in ("abbreviated", "wide")
            for month, name in locale.months[context][width].items()
        ]
        periods = locale.day_periods["format"]["abbreviated"]
        for name, meaning in [*words, (periods["am"], "AM"), (periods["pm"], "PM")]:
            meanings.setdefault(_plain(name).rstrip("."), set()).add(meaning)
    english = {word: min(found) for word, found in meanings.items() if len(found) == 1 and not word.isdigit()}
    longest_first = "|".join(map(re.escape, sorted(english, key=len, reverse=True)))
    return re.compile(rf"(?<![^\W\d])({longest_first})(?![^\W\d])\.?"), english
