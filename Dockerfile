FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 MTREVIEW_DATA=/data NUMBA_CACHE_DIR=/data/kernels

COPY requirements.txt /src/
RUN pip install --no-cache-dir -r /src/requirements.txt
COPY . /src
RUN pip install --no-cache-dir --no-deps /src \
    && useradd --create-home mtreview \
    && install -d -o mtreview -m 700 /data

USER mtreview
WORKDIR /home/mtreview
VOLUME /data
EXPOSE 8000
CMD ["mtreview", "serve", "--host", "0.0.0.0"]
