"""The ISO 4217 currencies, with their signs and their English and Chinese names."""

#: Codes that people also type in lower case.
LOWER_CASE_CODES = frozenset(
    "AED AUD BRL CAD CHF CNY CZK DKK EUR GBP HKD HUF IDR ILS INR JPY KRW MXN MYR NGN NOK NZD PKR "  # noqa: SIM905
    "PLN SEK SGD THB TWD UAH USD VND ZAR".split()
)
#: The rest count only in capitals, since many are words: all, top, try.
UPPER_CASE_CODES = frozenset(
    """
    AFN ALL AMD ANG AOA ARS AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BSD BTN BWP BYN BZD CDF CLP
    COP CRC CUP CVE DJF DOP DZD EGP ERN ETB FJD FKP GEL GHS GIP GMD GNF GTQ GYD HNL HRK HTG IQD IRR
    ISK JMD JOD KES KGS KHR KMF KPW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP
    MRU MUR MVR MWK MZN NAD NIO NPR OMR PAB PEN PGK PHP PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SHP
    SLE SOS SRD SSP STN SVC SYP SZL TJS TMT TND TOP TRY TTD TZS UGX UYU UZS VES VUV WST XAF XCD XCG
    XOF XPF YER ZMW ZWG
    """.split()  # noqa: SIM905
)

#: What may stand before a sum, or after it. A sign with letters is written without a space.
SIGNS = {
    "USD": "$|us$|u.s.$|usd$|u$s",
    "EUR": "€",
    "GBP": "£|gb£",
    "CNY": "¥|cn¥|rmb|人民币",
    "JPY": "jp¥",
    "INR": "₹|rs|rs.",
    "AUD": "a$|au$|aud$",
    "BRL": "r$",
    "CAD": "c$|ca$|can$|cad$|cdn$",
    "HKD": "hk$|hkd$|港币",
    "MXN": "mx$|mex$|mxn$",
    "NZD": "nz$|nzd$",
    "SGD": "s$|sg$|sgd$",
    "TWD": "nt$|新台币",
    "XCD": "ec$",
    "EGP": "e£",
    "IDR": "rp|rp.",
    "PLN": "zł",
    "CZK": "kč",
    **dict(
        zip(
            "AZN CRC GEL GHS ILS KRW KZT LAK MNT NGN PHP PYG RUB THB TRY UAH VND".split(),  # noqa: SIM905
            "₼₡₾₵₪₩₸₭₮₦₱₲₽฿₺₴₫",
            strict=True,
        )
    ),
    "krone": "kr|kr.",
}

#: What follows a sum. An English name has a plural in -s too. A name that several currencies
#: share is its own unit.
NAMES = {
    "USD": "dollar|buck|us_dollar|u.s._dollar|american_dollar|美元|美圆|美金",
    "EUR": "euro|欧元",
    "GBP": "quid|pound_sterling|pounds_sterling|british_pound|英镑",
    "CNY": "yuan|chinese_yuan|renminbi|元|圆|块钱|元钱|元人民币",
    "JPY": "yen|japanese_yen|日元|日圆|円",
    "INR": "rupee|indian_rupee|卢比|印度卢比",
    "KRW": "korean_won|south_korean_won|韩元|韩币",
    "RUB": "ruble|rouble|russian_ruble|russian_rouble|卢布",
    "AED": "uae_dirham|emirati_dirham",
    "ARS": "argentine_peso",
    "AUD": "australian_dollar|澳元|澳币|澳大利亚元",
    "BRL": "reais|brazilian_real|雷亚尔|巴西雷亚尔",
    "CAD": "canadian_dollar|加元|加币|加拿大元",
    "CHF": "swiss_franc|瑞士法郎",
    "CLP": "chilean_peso",
    "COP": "colombian_peso",
    "CZK": "czech_koruna|捷克克朗",
    "DKK": "danish_krone|danish_kroner|丹麦克朗",
    "EGP": "egyptian_pound",
    "HKD": "hong_kong_dollar|港元",
    "HUF": "forint|hungarian_forint|福林",
    "IDR": "rupiah|indonesian_rupiah|印尼盾",
    "ILS": "shekel|israeli_shekel",
    "MOP": "pataca|澳门元|澳门币",
    "MXN": "mexican_peso|墨西哥比索",
    "MYR": "ringgit|malaysian_ringgit|林吉特|马币",
    "NGN": "naira|nigerian_naira",
    "NOK": "norwegian_krone|norwegian_kroner|挪威克朗",
    "NZD": "new_zealand_dollar|新西兰元|纽币",
    "PHP": "philippine_peso|菲律宾比索",
    "PKR": "pakistani_rupee",
    "PLN": "zloty|polish_zloty|兹罗提",
    "SAR": "saudi_riyal",
    "SEK": "swedish_krona|swedish_kronor|瑞典克朗",
    "SGD": "singapore_dollar|新加坡元|新元|新币",
    "THB": "baht|thai_baht|泰铢",
    "TRY": "turkish_lira|土耳其里拉",
    "TWD": "taiwan_dollar|new_taiwan_dollar|台币",
    "UAH": "hryvnia|ukrainian_hryvnia",
    "VND": "vietnamese_dong|越南盾",
    "ZAR": "rand|south_african_rand|兰特",
    "dirham": "dirham|迪拉姆",
    "franc": "franc|法郎",
    "krone": "krone|kroner|krona|kronor|克朗",
    "peso": "peso|比索",
    "pound": "pound",  # money or weight
}
